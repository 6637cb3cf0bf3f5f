// A board of plain memory, so that the portable core can run under the host's sanitizers.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define HOT inline
#define COLD
#define IN_FLASH

namespace board {

struct Pin {
  volatile uint8_t* input_register;
  uint8_t mask;
};

uint32_t now_us();
uint8_t ticks();
Pin resolve(uint8_t number);
void toggle(const Pin& pin);
void drive(uint8_t number, bool high);
void release(uint8_t number);
void pull_up(uint8_t number);
void adc_select(uint8_t channel);
uint16_t adc_result();
bool receive(uint8_t& byte);

inline bool was_reset_by_watchdog() { return false; }
inline void adc_begin(uint8_t) {}
inline uint8_t adc_start_word(uint8_t) { return 0; }
inline void adc_start(uint8_t) {}
inline bool adc_busy() { return false; }
inline void set_baud(uint32_t) {}
inline bool can_send() { return true; }
inline void send(uint8_t) {}
inline uint16_t multiply(uint8_t a, uint8_t b) { return a * b; }
inline uint8_t read_flash(const uint8_t* address) { return *address; }

}  // namespace board
