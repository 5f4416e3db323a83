#include "capture/stack-use/stack-table.h"

#define FREERTOS_LIST(list, item)                                                                  \
    {                                                                                              \
        SWOOP_LIST_RING, list ".xListEnd", item ".pxNext", item                                    \
    }
#define RTX_THREAD(member) "osRtxInfo.thread." member "|os_Info.thread." member

const SwoopStackRow swoop_stack_table[] = {
    {
        "FreeRTOS",
        "pxCurrentTCB->|pxCurrentTCBs[0]->",
        {FREERTOS_LIST("pxReadyTasksLists[]", "xStateListItem"),
         FREERTOS_LIST("xDelayedTaskList1", "xStateListItem"),
         FREERTOS_LIST("xDelayedTaskList2", "xStateListItem"),
         FREERTOS_LIST("xSuspendedTaskList", "xStateListItem"),
         FREERTOS_LIST("xTasksWaitingTermination", "xStateListItem"),
         FREERTOS_LIST("xPendingReadyList", "xEventListItem")},
        .count = "uxCurrentNumberOfTasks",
        .moves = TRUE,
        .tests = {{"xStateListItem.pxContainer|xStateListItem.pvContainer", ~0U, 0, TRUE}},
        .owner = "xStateListItem.pvOwner",
        .low = "pxStack",
        .high = "pxEndOfStack",
        .high_is_inner = TRUE,
        .saved_sp = "pxTopOfStack",
        .heap_symbol = "xMinimumEverFreeBytesRemaining",
        .fill = 0xA5A5A5A5,
        .fill_option = "INCLUDE_uxTaskGetStackHighWaterMark set to 1",
        .bounds_option = "configRECORD_STACK_HIGH_ADDRESS set to 1",
    },
    {
        "Zephyr",
        "_kernel.cpus[0].current->",
        {{SWOOP_LIST_CHAIN, "_kernel.threads", "next_thread"}},
        .tests = {{"base.thread_state", 0x09, 0}}, /* neither a dummy nor dead */
        .low = "stack_info.start",
        .size = "stack_info.size",
        .saved_sp = "callee_saved.psp",
        .fill = 0xAAAAAAAA,
        .guard_words = 1,
        .guard = 0xF0F0F0F0,
        .guard_is_optional = TRUE,
        .fill_option = "CONFIG_INIT_STACKS=y",
        .bounds_option = "CONFIG_THREAD_STACK_INFO=y",
        .list_option = "CONFIG_THREAD_MONITOR=y",
    },
    {
        "ThreadX",
        "_tx_thread_current_ptr->",
        {{SWOOP_LIST_CHAIN, "_tx_thread_created_ptr", "tx_thread_created_next"}},
        .count = "_tx_thread_created_count",
        .tests = {{"tx_thread_id", ~0U, 0x54485244}},
        .low = "tx_thread_stack_start",
        .size = "tx_thread_stack_size",
        .saved_sp = "tx_thread_stack_ptr",
        .fill = 0xEFEFEFEF,
        .fill_member = "tx_thread_stack_fill_value",
        .fill_option = "TX_DISABLE_STACK_FILLING undefined",
    },
    {
        "RTX5",
        RTX_THREAD("run.curr->"),
        {{SWOOP_LIST_POINTERS, RTX_THREAD("run.next")},
         {SWOOP_LIST_CHAIN, RTX_THREAD("ready.thread_list"), "thread_next"},
         {SWOOP_LIST_CHAIN, RTX_THREAD("delay_list"), "delay_next"},
         {SWOOP_LIST_CHAIN, RTX_THREAD("wait_list"), "delay_next"}},
        .moves = TRUE,
        /* A thread's id is 0x01 in early releases and 0xF1 in later ones. State 0 is inactive, and
         * 4 terminated. */
        .tests = {{"id", 0x0F, 0x01}, {"state", 0x03, 0, TRUE}},
        .low = "stack_mem",
        .size = "stack_size",
        .saved_sp = "sp",
        .fill = 0xCCCCCCCC,
        .guard_words = 1,
        .guard = 0xE25A2EA5,
        .fill_option = "OS_STACK_WATERMARK set to 1",
    },
    {
        "LiteOS",
        "g_losTask.runTask->|struct LosTaskCB.|g_stLosTask.pstRunTask->",
        {{SWOOP_LIST_BLOCKS, "g_taskCBArray|g_pstTaskCBArray",
          .length = "g_taskMaxNum|g_uwTskMaxNum"}},
        .tests = {{"taskStatus|usTaskStatus", 0x01, 0}, /* not unused */
                  {"topOfStack|uwTopOfStack", ~0U, 0, TRUE}},
        .low = "topOfStack|uwTopOfStack",
        .size = "stackSize|uwStackSize",
        .saved_sp = "stackPointer|pStackPointer",
        .fill = 0xCACACACA,
        .guard_words = 1,
        .guard = 0xCCCCCCCC,
    },
    {NULL},
};
