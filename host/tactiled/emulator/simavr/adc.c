// Single conversions: each starts on an ADC clock edge, samples 1.5 clocks in and takes 13.
#include <math.h>
#include <stdlib.h>

#include "chip.h"

enum { ADCL = 0x78, ADCH = 0x79, ADCSRA = 0x7A, ADCSRB = 0x7B, ADMUX = 0x7C };
enum { ADEN = 0x80, ADSC = 0x40, ADIF = 0x10, MUX5 = 0x08, ADLAR = 0x20 };

// Carry-over from the last channel, fitted to fat16lib's measurements through 10 kΩ: 970 of 1023 at
// a 1 MHz clock, and 1023 at 500 kHz.
static const double SWITCH_OHM = 3000, HOLD_FARAD = 24.6e-12, DEAD_S = 0.55e-6;

static unsigned clock_cycles(const avr_t *avr) {
  const unsigned shift = avr->data[ADCSRA] & 7;
  return shift ? 1U << shift : 2;
}

static double gaussian(struct chip *chip) {
  const double radius = sqrt(-2 * log(1 - erand48(chip->random)));
  return radius * cos(2 * M_PI * erand48(chip->random));
}

static avr_cycle_count_t complete(avr_t *avr, avr_cycle_count_t when, void *param) {
  struct chip *chip = param;
  (void)when;
  const double counts =
      chip->held * 1023 + chip->wiring.offset_counts + chip->wiring.noise_counts * gaussian(chip);
  const long result = lround(fmin(fmax(counts, 0), 1023)) << (avr->data[ADMUX] & ADLAR ? 6 : 0);
  avr->data[ADCL] = result & 0xFF;
  avr->data[ADCH] = result >> 8;
  avr->data[ADCSRA] = (avr->data[ADCSRA] & ~ADSC) | ADIF;
  chip->converting = false;
  return 0;
}

// Timers fire between instructions, a little late, so each stage is set from when it was due.
static void schedule(struct chip *chip, avr_cycle_count_t due, avr_cycle_timer_t stage) {
  avr_cycle_timer_register(chip->avr, due > chip->avr->cycle ? due - chip->avr->cycle : 0, stage, chip);
}

static avr_cycle_count_t sample(avr_t *avr, avr_cycle_count_t when, void *param) {
  struct chip *chip = param;
  double volts = 0;
  double source_ohm = 0;
  // An input with nothing on it keeps the charge of the last.
  if (pins_sense(chip, chip->channel, &volts, &source_ohm)) {
    const double acquiring_s = fmax(1.5 * clock_cycles(avr) / CYCLES_PER_S - DEAD_S, 0);
    const double carried = exp(-acquiring_s / ((source_ohm + SWITCH_OHM) * HOLD_FARAD));
    chip->held = volts + (chip->channel == chip->previous_channel ? 0 : (chip->held - volts) * carried);
  }
  chip->previous_channel = chip->channel;
  schedule(chip, when + clock_cycles(avr) * 23 / 2, complete);
  return 0;
}

static avr_cycle_count_t begin(avr_t *avr, avr_cycle_count_t when, void *param) {
  struct chip *chip = param;
  chip->channel = (avr->data[ADMUX] & 7) | (avr->data[ADCSRB] & MUX5);
  schedule(chip, when + clock_cycles(avr) * (chip->first_conversion ? 27 : 3) / 2, sample);
  chip->first_conversion = false;
  return 0;
}

static void write_control(avr_t *avr, avr_io_addr_t address, uint8_t value, void *param) {
  struct chip *chip = param;
  const uint8_t old = avr->data[address];
  if (value & ~old & ADEN) {
    chip->enabled_at = avr->cycle;
    chip->first_conversion = true;
  }
  const bool starts = (value & ADEN) && (value & ADSC) && !chip->converting;
  chip->converting |= starts;
  avr->data[address] = (value & ~(ADIF | ADSC)) | (old & ~value & ADIF) | (chip->converting ? ADSC : 0);
  if (starts) {
    // simavr reports a store at its first cycle; the register has it after the second.
    const avr_cycle_count_t written = avr->cycle + 2;
    schedule(chip, written + clock_cycles(avr) - (written - chip->enabled_at) % clock_cycles(avr), begin);
  }
}

void adc_attach(struct chip *chip) {
  for (int address = ADCL; address <= ADMUX; ++address) hook(chip, address, NULL, NULL);
  hook(chip, ADCSRA, NULL, write_control);
}
