#include "board.h"

#include <Arduino.h>

#include "../core/packets.h"

static_assert(F_CPU == 16000000L, "ticks and baud rates assume 16 MHz");
static_assert(MUX5 == 3, "adc_select takes MUX5 straight from the channel number");

namespace {

volatile uint8_t received[256];
volatile uint8_t received_head;
volatile uint8_t received_tail;

// The stock bootloader clears MCUSR, so the watchdog's interrupt leaves word where a reset keeps it.
constexpr uint32_t BITTEN = 0xB17E0D06;
volatile uint32_t watchdog_note __attribute__((section(".noinit")));
bool watchdog_reset;

volatile uint16_t clock_laps;

}  // namespace

ISR(USART0_RX_vect) {
  const uint8_t head = received_head;
  received[head] = UDR0;
  if (uint8_t(head + 1) != received_tail) received_head = head + 1;
}

ISR(TIMER1_OVF_vect) { ++clock_laps; }

ISR(WDT_vect) { watchdog_note = BITTEN; }

namespace board {

void begin() {
  watchdog_reset = watchdog_note == BITTEN || (MCUSR & _BV(WDRF));
  watchdog_note = 0;
  MCUSR = 0;
  // Interrupts after half a second and resets after a whole one, which outlasts the slowest scan.
  cli();
  feed_watchdog();
  WDTCSR = _BV(WDCE) | _BV(WDE);
  WDTCSR = _BV(WDIE) | _BV(WDE) | _BV(WDP2) | _BV(WDP0);
  sei();
  // Timer 1 keeps time in steps of 4 µs. The interrupt behind micros() would break into every scan.
  TIMSK0 = 0;
  TCCR1B = 0;
  TCCR1A = 0;
  TCNT1 = 0;
  TIFR1 = _BV(TOV1);
  TCCR1B = _BV(CS11) | _BV(CS10);
  TIMSK1 = _BV(TOIE1);
  TCCR2A = 0;
  TCCR2B = _BV(CS21);
  UCSR0A = _BV(U2X0);
  UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
  set_baud(wire::OPENING_BAUD);
  UCSR0B = _BV(RXEN0) | _BV(TXEN0) | _BV(RXCIE0);
}

void feed_watchdog() { asm volatile("wdr"); }
bool was_reset_by_watchdog() { return watchdog_reset; }

uint32_t now_us() {
  cli();
  const uint16_t count = TCNT1;
  uint16_t laps = clock_laps;
  if ((TIFR1 & _BV(TOV1)) && count < 0x8000) ++laps;
  sei();
  return (uint32_t(laps) << 16 | count) << 2;
}

Pin resolve(uint8_t number) {
  return {portInputRegister(digitalPinToPort(number)), digitalPinToBitMask(number)};
}

void drive(uint8_t number, bool high) {
  digitalWrite(number, high);
  pinMode(number, OUTPUT);
}

void release(uint8_t number) { pinMode(number, INPUT); }
void pull_up(uint8_t number) { pinMode(number, INPUT_PULLUP); }

void adc_begin(uint8_t clock_shift) {
  // The first conversion after enabling is longer and samples later, so it is spent here.
  adc_select(0);
  adc_start(adc_start_word(clock_shift));
  while (adc_busy()) {
  }
}

void set_baud(uint32_t baud) {
  delayMicroseconds(60);  // Two bytes at the slowest speed.
  UBRR0 = F_CPU / 8 / baud - 1;
}

bool receive(uint8_t& byte) {
  const uint8_t tail = received_tail;
  if (tail == received_head) return false;
  byte = received[tail];
  received_tail = tail + 1;
  return true;
}

}  // namespace board
