# `make check` holds the core to its test vectors on this machine, and `make check-m4` on an emulated Cortex-M4.
# Files are written to $(OUT).
OUT ?= .
FLAGS = -std=c99 -O2 -Wall -Wextra -Werror
M4 = arm-none-eabi-gcc $(FLAGS) -mcpu=cortex-m4 -mthumb -ffreestanding -nostdlib

check:
	$(CC) $(FLAGS) $(CFLAGS) fewread_watch.c test_vectors.c host.c -o $(OUT)/vectors
	$(OUT)/vectors | cmp - test_vectors.txt

check-m4:
	$(M4) -fstack-usage -c fewread_watch.c -o $(OUT)/fewread_watch.o
	arm-none-eabi-size $(OUT)/fewread_watch.o
	$(M4) $(OUT)/fewread_watch.o test_vectors.c cortex_m4.c -Wl,--section-start=.vectors=0,-e,reset -o $(OUT)/vectors.elf
	qemu-system-arm -M mps2-an386 -icount shift=0 -display none -kernel $(OUT)/vectors.elf \
	    -chardev file,id=out,path=$(OUT)/m4.txt -semihosting-config enable=on,chardev=out
	grep -v ^instructions $(OUT)/m4.txt | cmp - test_vectors.txt
	grep ^instructions $(OUT)/m4.txt

.PHONY: check check-m4
