// The sketch that the benchmark measures against: analogRead at a 1 MHz ADC clock, one raw byte a
// taxel, 2 Mbaud. With CHAIN_ROWS it scans a FlexiTac board, otherwise the default palm.
#include <Arduino.h>

void setup() {
  Serial.begin(2000000);
  ADCSRA = _BV(ADEN) | _BV(ADPS2);
#ifdef CHAIN_ROWS
  DDRE |= _BV(4) | _BV(5);  // D2, D3
  for (uint8_t pin = 4; pin <= 8; ++pin) pinMode(pin, OUTPUT);
#else
  for (uint8_t pin = 22; pin <= 37; ++pin) pinMode(pin, OUTPUT);
#endif
}

#ifdef CHAIN_ROWS
static void clock_chain() {
  PORTE |= _BV(5);
  PORTE &= ~_BV(5);
}

void loop() {
  for (uint8_t channel = FIRST_CHANNEL; channel < 16; ++channel) {
    for (uint8_t bit = 0; bit < 4; ++bit) digitalWrite(4 + bit, channel >> bit & 1);
    PORTE |= _BV(4);
    clock_chain();
    PORTE &= ~_BV(4);
    for (uint8_t row = 0; row < CHAIN_ROWS; ++row) {
      clock_chain();
      Serial.write(analogRead(A0) >> 2);
    }
  }
}
#else
void loop() {
  for (uint8_t pin = 22; pin <= 37; ++pin) {
    digitalWrite(pin, HIGH);
    for (uint8_t column = 0; column < 16; ++column) Serial.write(analogRead(column) >> 2);
    digitalWrite(pin, LOW);
  }
}
#endif
