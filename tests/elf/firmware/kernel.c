/* Variables laid out as those of real kernels are. */
struct hidden;

typedef struct thread {
    int *top;
    union {
        struct {
            short low, priority;
        };
        int both;
    };
    char name[10];
    unsigned flag : 1;
    struct thread *next;
    float grid[2][3];
    enum {
        READY,
        WAITING = 1 << 20
    } state;
} Thread;

typedef Thread *volatile Handle;

struct {
    int ticks;
    struct {
        int nested;
        Thread *current;
    } cpus[2];
} kernel;

Handle current;
static volatile int counter;
struct hidden *opaque;
extern void *const table[];

int work(void);

int work(void)
{
    current = kernel.cpus[counter++].current;
    return opaque == table[counter];
}
