/* Functions that compilers end in many ways. */
#define APART __attribute__((noinline))

extern volatile int port;
int (*volatile callback)(int);
int other_twin(int x);

APART int leaf(int x)
{
    port = 0x47704770; /* a literal that reads as two returns */
    return x + port;
}

APART int early(int x)
{
    if (x < 0)
        return port;
    if (x > 100)
        return leaf(x) + 1;
    port = x;
    return 3;
}

APART int private_tail(int x)
{
    return x * port;
}

APART int tail_caller(int x)
{
    port = 1;
    return private_tail(x + 1);
}

APART int choose(int x)
{
    switch (x) {
    case 0:
        port = early(1);
        /* fall through */
    case 1:
        port = 7;
        break;
    case 2:
        return port - 2;
    case 3:
        port = leaf(3);
        /* fall through */
    case 4:
        port += 2;
        break;
    case 5:
        port ^= 9;
        break;
    default:
        break;
    }
    return port;
}

APART void walk(int depth)
{
    if (depth > 0)
        walk(depth - port);
    port = depth;
}

APART int through_pointer(int x)
{
    return callback(x) + 1;
}

APART int pointed_to(int x)
{
    return through_pointer(x) + 2;
}

static inline __attribute__((always_inline)) int only_inlined(int x)
{
    port = x;
    return port + 5;
}

__attribute__((always_inline)) inline int also_inlined(int x)
{
    port = x;
    return port + 6;
}
extern int also_inlined(int x);

static APART int twin(int x, int unused)
{
    return x - port;
}

int run(void)
{
    callback = port ? pointed_to : also_inlined;
    walk(port);
    port = only_inlined(port) + also_inlined(port) + twin(port, 1) + other_twin(port);
    return tail_caller(port) + choose(port) + early(port) + through_pointer(port);
}

APART int scale(int x)
{
    return x * 3;
}
