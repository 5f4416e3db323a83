#include <string.h>

#include "base/text.h"

static void test_encodings(void)
{
    static const char *const cases[][2] = {
        {"UTF-8", "a;\n/* größe 温度 */\nb;\n"},
        {"UTF-16", "a;\n/* größe 温度 */\nb;\n"},
        {"UTF-8", "/* 5 µs */\n"},
        {"ISO-8859-1", "a;\n/* Größe in µs, café, 20 °C */\nb;\n"},
        {"ISO-8859-1", "/* Überprüfung der Länge */\n"},
        {"CP1252", "/* Die Überprüfung der Größe kostet 5 € */\n"},
        {"SHIFT_JIS", "a;\n// 温度を表示する機能\nb;\n"},
        {"GBK", "a;\n// 初始化串口并读取温度\nb;\n"},
        {"EUC-KR", "// 온도를 읽고 화면에 표시하는 기능입니다\n"},
        {"CP1251", "// Инициализация порта и чтение температуры\n"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        gsize size;
        g_autofree char *bytes =
            g_convert(cases[i][1], -1, cases[i][0], "UTF-8", NULL, &size, NULL);
        g_autofree char *text = swoop_decode_text(bytes, size);
        g_assert_cmpstr(text, ==, cases[i][1]);
    }
}

static void test_lines_and_controls(void)
{
    static const char *const cases[][2] = {
        {"a\r\nb\r\n", "a\nb\n"},         {"a\rb\r", "a\nb\n"},
        {"\357\273\277a\n\tb", "a\n\tb"}, {"a\fb\342\200\251c\n", "a b c\n"},
        {"\033[2Jx", "\357\277\275[2Jx"}, {"", ""},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = swoop_decode_text(cases[i][0], strlen(cases[i][0]));
        g_assert_cmpstr(text, ==, cases[i][1]);
    }
    g_autofree char *text = swoop_decode_text("a\0b\nc", 5);
    g_assert_cmpstr(text, ==, "a b\nc");
}

static void test_cutting_between_characters(void)
{
    char buffer[4];
    swoop_copy_text(buffer, sizeof buffer, "ab温");
    g_assert_cmpstr(buffer, ==, "ab");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/text/encodings", test_encodings);
    g_test_add_func("/text/lines-and-controls", test_lines_and_controls);
    g_test_add_func("/text/cutting-between-characters", test_cutting_between_characters);
    return g_test_run();
}
