/* Completes what kernel.c only declares, and has a static of the same name as one of its. */
struct hidden {
    char first;
    int second;
} instance;

static volatile int counter;
void *const table[3] = {&instance};

int work(void);
int start(void);

int start(void)
{
    return work() + counter++ + instance.second;
}
