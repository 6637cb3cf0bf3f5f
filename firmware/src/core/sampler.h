// Times the ADC against the lines.
//
// A conversion holds its sample 1.5 ADC clocks in and takes 13, so the lines move on to the next
// taxel while it runs. Each conversion is started by hand, which costs a 14th clock but means that
// an interrupt can only delay a sample, never take it before its lines have settled.
#pragma once
#include "board.h"
#include "packets.h"

namespace sampler {

namespace detail {
extern uint8_t start_word;
extern uint8_t hold_ticks;
extern uint8_t settle_ticks;
}  // namespace detail

void configure(uint8_t clock_shift, uint8_t settle_us);

// Use: lines_moved(), then next(), wait_until_held(), lines_moved(), next() and so on.
template <bool INVERTED>
class Clock {
 public:
  HOT void lines_moved() { mark_ = board::ticks(); }

  // Starts a conversion of the present lines, and returns the result of the one before.
  HOT uint16_t next() {
    const uint8_t word = detail::start_word;
    wait(detail::settle_ticks);
    while (board::adc_busy()) {
    }
    board::adc_start(word);
    mark_ = board::ticks();
    return result();
  }

  HOT void wait_until_held() const { wait(detail::hold_ticks); }

  HOT static uint16_t last() {
    while (board::adc_busy()) {
    }
    return result();
  }

 private:
  HOT static uint16_t result() {
    return INVERTED ? board::adc_result() ^ wire::FULL_SCALE : board::adc_result();
  }

  HOT void wait(uint8_t ticks) const {
    while (uint8_t(board::ticks() - mark_) < ticks) {
    }
  }

  uint8_t mark_ = 0;
};

}  // namespace sampler
