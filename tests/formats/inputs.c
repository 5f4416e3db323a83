#include "formats/inputs.h"

#define INPUT(id, bytes, samples)                                                                  \
    {                                                                                              \
        id, bytes, sizeof(bytes) - 1, samples                                                      \
    }
#define SECTION "\0\xEF\xEF\xEF\1\0\0\0\x14\0\0\0\x62\0\0\0\7\0\0\0"
#define RECORD "\5\0\0\0\4\x10\0\0\1\0\0\0\x2A\x10\0\0"

const Input inputs[] = {
    INPUT("zephyr-perf",
          "\33[1;32muart:~$ \33[m\33[8D\33[JCPU 0: Attempts=3, Samples=2\r\nPerf buf length 7\r\r\n"
          "0000000000000002\r\n0000000000001004\r\n000000000000102b\r\n0000000000000001\r\n"
          "0000000000001020\r\n0000000000000001\r\n00000000",
          2),
    INPUT(
        "overtos",
        "\211oveRTOS\x16\0\0\0\x0F\0\0\0\2[[4096,4128,\"f\"]]"
        "\x11\0\0\0\x0F\0\0\0\3\xE8\3\0\0\xFA\0\0\0\1\0\0\0"
        "\x16\0\0\0\x0E\0\0\0\0\2\1\0\0\0\0\0\0\1\0\x20\1\0\0\0\1t"
        "\x21\0\0\0\x0F\0\0\0\1\1\4\1\0\2\0\0\0\x40\x42\x0F\0\0\0\0\0\0\1\0\x20\1\0\0\0\4\x10\0\0",
        1),
    INPUT("liteos-perf", "boot\n" SECTION RECORD "\5\0\0" SECTION RECORD "\0\0\0\0\0\0", 2),
    INPUT("liteos-perf",
          "[cycles] eventType: 0xff [core 0]: 12\ntime used: 0.5(s)\nhex: 00 ef ef ef 01 00 00 00\n"
          " 14 00 00 00\n 20 00 00 00\n 00 00 00 00\n 04 10 00 00\n 08 10 00 00\n 0",
          2),
    INPUT("pc-list",
          "\xFF\xFE"
          "1\0"
          "0\0"
          "0\0"
          "4\0"
          " \0"
          "3\0\r\0\n\0"
          "1\0"
          "0\0"
          "2\0"
          "0\0"
          " \0"
          "1\0",
          4),
    INPUT("folded", "\xEF\xBB\xBFmain;caf\xC3\xA9 2\n10:00:00 main 1\nmain;x", 3),
    INPUT("gmon",
          "gmon\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x10\0\0\4\x10\0\0\2\0\0\0d\0\0\0"
          "seconds\0\0\0\0\0\0\0\0s\3\0\4\0",
          7),
    INPUT("pc-list", "pc,count\n0x1004,\"1,200\"\n0x1020;1.2E+03\n      3 0x1024\n", 2403),
    INPUT("pc-list", "n;Time [ms];PC\n1;0,5;0x1004\n2;1,0;0x1004\n3;1,5;ffffffff\n", 2),
    INPUT("pcsr-log",
          "> mdw 0xE000101C\n0xe000101c: 00001004\nE000101C = FFFFFFFF\n(gdb) p $pc\n"
          "$1 = (void (*)()) 0x1020 <mid>\n",
          2),
    INPUT("swo-text", "uart-1: 17\nuart-1: 04\nuart-1: 10\nuart-1: 00\nuart-1: 00\n", 1),
    INPUT("swo-text", "Time [s],Value,Parity Error,Framing Error\n0.1,0x15,,\n0.2,0x00,,\n", 1),
    INPUT("gmon",
          "\0\x10\0\0\x08\x10\0\0\x24\0\0\0\x79\x18\5\0d\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
          "\3\0\4\0",
          7),
    INPUT("zephyr-perf",
          "uart:~$ perf record 100 50\nTracing thread: 0x20000100\nEnabled perf\nTimer fires: 5\n"
          "Perf done!\nPerf buf overflow!\nPerf buf: 2/8\nPerf buf length "
          "2\n0000000000000001\n00000000[x]\n00001004\n",
          1),
    INPUT("nrf-profiler",
          "{\"0\": {\"name\": \"a\", \"data_types\": [\"u32\", \"s\"],\n"
          "\"data_descriptions\": [\"_em_mem_address_\", \"b\"]}, \"csv_hash\": \"00\"}\n"
          "type_id,timestamp,data,proc_start_time,proc_end_time\r\n"
          "0,0.5,\"[536870916, 'x\\\\n']\",0.625,0.75\r\n0,1.5,\"[4, 'y']\",,\r\n",
          0),
    {NULL},
};
