// An ATmega2560 wired to a resistive matrix. simavr runs the core, the timers and the watchdog.
// Its ADC and UART mislead, so those and the pins are replaced with models from the data sheet.
#pragma once
#include <simavr/sim_avr.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_LINES = 32, MAX_SELECTS = 5, HISTORY = 64, RECEIVE_QUEUE = 1 << 16, CYCLES_PER_S = 16000000 };

// Pins are numbered 8 * port + bit, with A as port 0; -1 is none.
struct wiring {
  int rows, columns, pull_up, enable, data, clock;
  int selects[MAX_SELECTS];
  int row_bits[MAX_LINES], channels[MAX_LINES], addresses[MAX_LINES];
  double line_farad, noise_counts, offset_counts;
};

struct lines {
  avr_cycle_count_t since;
  uint32_t high_rows;
  int address;  // -1 while the multiplexer is disabled.
};

struct sent_byte {
  uint64_t cycle;
  uint32_t baud, byte;
};

struct chip {
  avr_io_t io;  // First, because simavr hands this back at a reset.
  avr_t *avr;
  struct wiring wiring;
  unsigned short random[3];

  double transfer[MAX_LINES * MAX_LINES], bias[MAX_LINES], source_ohm[MAX_LINES];
  struct lines history[HISTORY];
  unsigned newest;
  uint32_t shift_register, chain_outputs;
  bool clock_was_high;
  avr_cycle_count_t shortest_settling;

  bool converting, first_conversion;
  avr_cycle_count_t enabled_at;
  int channel, previous_channel;
  double held;

  struct sent_byte *sent;
  int sent_count, sent_room;
  avr_cycle_count_t buffer_free_at, line_free_at;
  bool completion_owed;
  uint8_t queue[RECEIVE_QUEUE], fifo[2];
  uint16_t queue_head, queue_tail;
  int fifo_count, host_baud;
  avr_int_vector_t *receive_vector;
};

void hook(struct chip *chip, int address, avr_io_read_t read, avr_io_write_t write);

void pins_attach(struct chip *chip);
void pins_changed(struct chip *chip);
// The voltage at an ADC input now, as a share of the supply. False if nothing is connected.
bool pins_sense(struct chip *chip, int channel, double *volts, double *source_ohm);
void adc_attach(struct chip *chip);
void uart_attach(struct chip *chip);
void uart_reset(struct chip *chip);
