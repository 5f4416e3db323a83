#include "filter.h"

namespace dsp
{
template <typename T, int N> class Ring
{
  public:
    void push(T value)
    {
        items[next++ % N] = value;
    }

    template <typename F> T fold(F combine) const
    {
        T result = 0;
        for (T item : items)
            result = combine(result, item);
        return result;
    }

  private:
    T items[N];
    unsigned next;
};

struct Stage {
    virtual int apply(int value) const
    {
        return scale(value);
    }
};

struct Gain : Stage {
    int apply(int value) const override;
};

int Gain::apply(int value) const
{
    return Stage::apply(value) * port;
}

__attribute__((noinline)) static int drive(const Stage &stage)
{
    return stage.apply(port) + 1;
}

namespace
{
__attribute__((noinline)) int settle(int value)
{
    struct Local {
        __attribute__((noinline)) static int twice(int x)
        {
            return accumulate(x, x);
        }
    };
    return Local::twice(value) + checksum(value);
}
} // namespace

const auto offset = [](int value) __attribute__((noinline))
{
    return value + scale(port);
};

int unused(const Stage &stage)
{
    return accumulate(drive(stage), accumulate(port, drive(stage)));
}
} // namespace dsp

static dsp::Ring<int, 4> ring;

int run(void)
{
    ring.push(dsp::drive(dsp::Gain()));
    ring.push(dsp::offset(dsp::drive(dsp::Stage())));
    int sum = ring.fold([](int a, int b) { return accumulate(a, b); });
    return filter(&sum, 1) + dsp::settle(sum);
}
