/* FLASH_START comes from the command line. */
ENTRY(Reset_Handler)
SECTIONS
{
  . = FLASH_START;
  .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.*) }
  .data 0x20000000 : AT(ALIGN(LOADADDR(.text) + SIZEOF(.text), 4)) { *(.data .data.*) }
  .bss : { *(.bss .bss.*) }
  /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}
