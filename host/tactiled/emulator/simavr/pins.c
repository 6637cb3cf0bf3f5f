// The ports, the shift register, the multiplexer, and the matrix's lines as they settle.
#include <math.h>

#include "chip.h"

// The address of PINx for ports A to L; DDRx and PORTx follow it.
static const int PORTS[] = {0x20, 0x23, 0x26, 0x29, 0x2C, 0x2F, 0x32, 0x100, 0x103, 0x106, 0x109};
enum { DDR = 1, PORT = 2, PORT_F = 5, PORT_K = 9 };

static bool is_set(const struct chip *chip, int pin, int offset) {
  return pin >= 0 && chip->avr->data[PORTS[pin / 8] + offset] >> (pin % 8) & 1;
}

int chip_is_output(const struct chip *chip, int pin) { return is_set(chip, pin, DDR); }

static bool is_high(const struct chip *chip, int pin) {
  return is_set(chip, pin, DDR) && is_set(chip, pin, PORT);
}

static uint32_t high_rows(struct chip *chip) {
  const struct wiring *wiring = &chip->wiring;
  if (wiring->clock < 0) {
    uint32_t rows = 0;
    for (int row = 0; row < wiring->rows; ++row)
      rows |= (uint32_t)is_high(chip, wiring->row_bits[row]) << row;
    return rows;
  }
  const bool clock = is_high(chip, wiring->clock);
  if (clock && !chip->clock_was_high) {
    // With both clocks tied, the outputs take what the register held before this shift.
    chip->chain_outputs = chip->shift_register;
    chip->shift_register = chip->shift_register << 1 | is_high(chip, wiring->data);
  }
  chip->clock_was_high = clock;
  return chip->chain_outputs;
}

void pins_changed(struct chip *chip) {
  const struct wiring *wiring = &chip->wiring;
  struct lines now = {chip->avr->cycle, high_rows(chip), 0};
  for (int bit = 0; bit < MAX_SELECTS; ++bit) now.address |= is_high(chip, wiring->selects[bit]) << bit;
  if (wiring->enable >= 0 && (!chip_is_output(chip, wiring->enable) || is_high(chip, wiring->enable))) {
    now.address = -1;
  }
  const struct lines *before = &chip->history[chip->newest % HISTORY];
  if (now.high_rows != before->high_rows || now.address != before->address) {
    chip->history[++chip->newest % HISTORY] = now;
  }
}

static int column_at(const struct chip *chip, int channel, const struct lines *lines) {
  const struct wiring *wiring = &chip->wiring;
  for (int column = 0; column < wiring->columns; ++column) {
    const int address = wiring->addresses[column];
    if (wiring->channels[column] == channel && (address < 0 || address == lines->address)) return column;
  }
  return -1;
}

static double settled_volts(const struct chip *chip, int channel, const struct lines *lines) {
  const int column = column_at(chip, channel, lines);
  if (column < 0) return 0;
  const int pin = 8 * (channel < 8 ? PORT_F : PORT_K) + channel % 8;
  double volts = !chip->wiring.pull_up || is_set(chip, pin, PORT) ? chip->bias[column] : 0;
  for (int row = 0; row < chip->wiring.rows; ++row) {
    if (lines->high_rows >> row & 1) volts += chip->transfer[row * chip->wiring.columns + column];
  }
  return volts;
}

bool pins_sense(struct chip *chip, int channel, double *volts, double *source_ohm) {
  const avr_cycle_count_t now = chip->avr->cycle;
  const struct lines *lines = &chip->history[chip->newest % HISTORY];
  if (now - lines->since < chip->shortest_settling) chip->shortest_settling = now - lines->since;
  const int column = column_at(chip, channel, lines);
  if (column < 0) return false;
  *source_ohm = chip->source_ohm[column];
  const double tau_cycles = *source_ohm * chip->wiring.line_farad * CYCLES_PER_S;
  // Each recent change of lines is a step that has not quite died away.
  double after = *volts = settled_volts(chip, channel, lines);
  for (unsigned age = 1; age < HISTORY && (double)(now - lines->since) < 12 * tau_cycles; ++age) {
    const double left = exp(-(double)(now - lines->since) / tau_cycles);
    lines = &chip->history[(chip->newest - age) % HISTORY];
    const double before = settled_volts(chip, channel, lines);
    *volts += (before - after) * left;
    after = before;
  }
  return true;
}

static void write_register(avr_t *avr, avr_io_addr_t address, uint8_t value, void *chip) {
  avr->data[address] = value;
  pins_changed(chip);
}

static void toggle_outputs(avr_t *avr, avr_io_addr_t address, uint8_t value, void *chip) {
  write_register(avr, address + PORT, avr->data[address + PORT] ^ value, chip);
}

void pins_attach(struct chip *chip) {
  for (unsigned port = 0; port < sizeof PORTS / sizeof *PORTS; ++port) {
    hook(chip, PORTS[port], NULL, toggle_outputs);
    hook(chip, PORTS[port] + DDR, NULL, write_register);
    hook(chip, PORTS[port] + PORT, NULL, write_register);
  }
}
