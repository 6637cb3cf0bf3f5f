// What Python calls: make a chip, load it and run it.
#include "chip.h"

#include <simavr/sim_elf.h>
#include <simavr/sim_hex.h>
#include <stdlib.h>
#include <string.h>

void hook(struct chip *chip, int address, avr_io_read_t read, avr_io_write_t write) {
  const int index = AVR_DATA_TO_IO(address);
  chip->avr->io[index].r.c = read;
  chip->avr->io[index].w.c = write;
  chip->avr->io[index].r.param = chip->avr->io[index].w.param = chip;
}

static void on_reset(avr_io_t *io) {
  struct chip *chip = (struct chip *)io;
  chip->converting = false;
  uart_reset(chip);
  pins_changed(chip);
}

static void stay_quiet(avr_t *avr, const int level, const char *format, va_list arguments) {
  (void)avr, (void)level, (void)format, (void)arguments;
}

struct chip *chip_new(const struct wiring *wiring, int seed, int boot_address) {
  struct chip *chip = calloc(1, sizeof *chip);
  if (!chip) abort();
  avr_global_logger_set(stay_quiet);
  chip->wiring = *wiring;
  chip->random[1] = seed;
  chip->random[2] = 0x5EED;
  chip->shortest_settling = INT32_MAX;
  chip->avr = avr_make_mcu_by_name("atmega2560");
  avr_init(chip->avr);
  chip->avr->frequency = CYCLES_PER_S;
  chip->avr->reset_pc = boot_address;
  chip->avr->codeend = chip->avr->flashend;
  chip->io.kind = "matrix";
  chip->io.reset = on_reset;
  avr_register_io(chip->avr, &chip->io);
  pins_attach(chip);
  adc_attach(chip);
  uart_attach(chip);
  return chip;
}

int chip_load(struct chip *chip, const char *path) {
  if (strlen(path) > 4 && !strcmp(path + strlen(path) - 4, ".hex")) {
    ihex_chunk_p chunks = NULL;
    const int count = read_ihex_chunks(path, &chunks);
    for (int index = 0; index < count; ++index) {
      if (chunks[index].baseaddr + chunks[index].size > chip->avr->flashend + 1) return 1;
      memcpy(chip->avr->flash + chunks[index].baseaddr, chunks[index].data, chunks[index].size);
    }
    return count < 1;
  }
  elf_firmware_t firmware = {0};
  if (elf_read_firmware(path, &firmware) || !firmware.flashsize || firmware.flashsize > chip->avr->flashend)
    return 1;
  memcpy(chip->avr->flash, firmware.flash, firmware.flashsize);
  return 0;
}

void chip_connect(struct chip *chip, const double *transfer, const double *bias, const double *source_ohm) {
  const size_t row_bytes = chip->wiring.columns * sizeof(double);
  memcpy(chip->transfer, transfer, chip->wiring.rows * row_bytes);
  memcpy(chip->bias, bias, row_bytes);
  memcpy(chip->source_ohm, source_ohm, row_bytes);
}

int chip_run(struct chip *chip, uint64_t until, struct sent_byte *sent, int room) {
  avr_t *avr = chip->avr;
  chip->sent = sent;
  chip->sent_room = room;
  chip->sent_count = 0;
  while (avr->cycle < until) {
    // A real chip that runs off the end of blank flash wraps round to the start.
    if (avr->state != cpu_Running && avr->state != cpu_Sleeping) avr_reset(avr);
    avr->run(avr);
  }
  return chip->sent_count;
}

void chip_reset(struct chip *chip) { avr_reset(chip->avr); }

void chip_hang(struct chip *chip) {
  enum { SPARE_ADDRESS = 0x1F000, JUMP_TO_SELF = 0xCFFF };
  while (!chip->avr->sreg[S_I]) chip->avr->run(chip->avr);
  chip->avr->flash[SPARE_ADDRESS] = JUMP_TO_SELF & 0xFF;
  chip->avr->flash[SPARE_ADDRESS + 1] = JUMP_TO_SELF >> 8;
  chip->avr->pc = SPARE_ADDRESS;
}

int chip_take_settling(struct chip *chip) {
  const int shortest = (int)chip->shortest_settling;
  chip->shortest_settling = INT32_MAX;
  return shortest;
}
