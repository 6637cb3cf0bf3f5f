#include "sampler.h"

namespace sampler {

namespace detail {
uint8_t start_word;
uint8_t hold_ticks;
uint8_t settle_ticks;
}  // namespace detail

void configure(uint8_t clock_shift, uint8_t settle_us) {
  using namespace detail;
  const uint8_t ticks_per_clock = 1 << (clock_shift - 3);
  const uint8_t until_sample = ticks_per_clock * 3 / 2;
  // A start waits up to one clock for an edge. The extra ticks cover reading the timer mid-tick.
  hold_ticks = until_sample + ticks_per_clock + 1;
  settle_ticks = 2 * settle_us > until_sample ? 2 * settle_us - until_sample + 1 : 0;
  start_word = board::adc_start_word(clock_shift);
  board::adc_begin(clock_shift);
}

}  // namespace sampler
