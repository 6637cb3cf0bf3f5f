// Everything that the portable core needs of the ATmega2560. Registers appear here and in board.cpp only.
#pragma once
#include <avr/io.h>
#include <avr/pgmspace.h>
#include <stdint.h>

#define HOT inline __attribute__((always_inline))
#define COLD __attribute__((noinline))
#define IN_FLASH PROGMEM

namespace board {

// A pin resolved to its port, so that the scan can flip it in two cycles.
struct Pin {
  volatile uint8_t* input_register;
  uint8_t mask;
};

void begin();
void feed_watchdog();
bool was_reset_by_watchdog();
uint32_t now_us();
// Half microseconds.
HOT uint8_t ticks() { return TCNT2; }

Pin resolve(uint8_t number);
// Writing a one to PINx inverts the output.
HOT void toggle(const Pin& pin) { *pin.input_register = pin.mask; }
void drive(uint8_t number, bool high);
void release(uint8_t number);
void pull_up(uint8_t number);

void adc_begin(uint8_t clock_shift);
// May be called during a conversion, once its sample is held; it applies to the next.
HOT void adc_select(uint8_t channel) {
  ADMUX = _BV(REFS0) | (channel & 7);
  ADCSRB = channel & _BV(MUX5);
}
HOT uint8_t adc_start_word(uint8_t clock_shift) { return _BV(ADEN) | _BV(ADSC) | clock_shift; }
HOT void adc_start(uint8_t start_word) { ADCSRA = start_word; }
HOT bool adc_busy() { return ADCSRA & _BV(ADSC); }
HOT uint16_t adc_result() { return ADC; }

// Waits for the bytes under way to leave first.
void set_baud(uint32_t baud);
HOT bool can_send() { return UCSR0A & _BV(UDRE0); }
HOT void send(uint8_t byte) { UDR0 = byte; }
bool receive(uint8_t& byte);

// One MUL. Left to itself the compiler often widens to sixteen bits first, and takes three.
HOT uint16_t multiply(uint8_t a, uint8_t b) {
  asm("" : "+r"(a), "+r"(b));
  return uint16_t(a) * b;
}

HOT uint8_t read_flash(const uint8_t* address) { return pgm_read_byte(address); }

}  // namespace board
