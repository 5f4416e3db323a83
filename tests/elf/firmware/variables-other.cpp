static volatile int count = 22;

namespace dsp
{
volatile short level = -7;
namespace
{
volatile unsigned hidden = 8;
}

struct Left {
    int id = 1, shared = 2;
};
struct Right {
    int shared = 3, only = 4;
};
struct Filter : Left, Right {
    int id = 5;
    static volatile int instances;
};
volatile int Filter::instances = 6;
Filter filter;

template <typename T, int N> struct Ring {
    static volatile T head;
};
template <typename T, int N> volatile T Ring<T, N>::head = N;

enum class Mode : signed char {
    Low = -2,
    High = 2
};
volatile Mode mode = Mode::Low;
} // namespace dsp

extern "C" int other()
{
    __asm__ volatile("" : : "r"(&dsp::filter) : "memory");
    count = dsp::hidden = dsp::level = dsp::Filter::instances = dsp::Ring<int, 4>::head = 0;
    dsp::mode = dsp::Mode::High;
    return count;
}
