// Packs a frame while it is scanned. docs/protocol.md gives the layout.
#pragma once
#include "board.h"
#include "packets.h"

namespace frame {

namespace detail {
extern uint8_t* column_nibbles;
extern uint8_t* record;
extern uint8_t* mask_end;
extern uint8_t* extra;
}  // namespace detail

// Packs 7-bit codes. The chip shifts one place a cycle but multiplies in two, hence `scale_`.
class Codes {
 public:
  HOT void start_at(uint8_t* buffer) { at_ = buffer; }

  HOT void put(uint16_t reading) {
    uint8_t code = reading;
    if (reading >= wire::LONG_CODE) {
      *detail::extra++ = code;
      code = wire::LONG_CODE + (reading >> 8);
    }
    if (scale_ == 1) {
      pending_ = code;
      scale_ = 128;
      return;
    }
    const uint16_t shifted = board::multiply(code, scale_);
    *at_++ = pending_ | uint8_t(shifted);
    pending_ = shifted >> 8;
    scale_ >>= 1;
  }

  HOT uint8_t* finish() {
    if (scale_ != 1) *at_++ = pending_;
    return at_;
  }

 private:
  uint8_t* at_ = nullptr;
  uint8_t pending_ = 0;
  uint8_t scale_ = 1;
};

// Which rows of a column are sent. It is written where it belongs, and left behind if it says nothing.
class Mask {
 public:
  HOT Mask() { detail::mask_end = detail::record + 1; }

  HOT void mark() { marks_ |= bit_; }

  HOT void next_row() {
    bit_ <<= 1;
    if (bit_) return;
    store();
    bit_ = 1;
  }

  HOT void finish() {
    if (bit_ != 1) store();
  }

 private:
  HOT void store() {
    *detail::mask_end++ = marks_;
    marks_ = 0;
  }

  uint8_t marks_ = 0;
  uint8_t bit_ = 1;
};

HOT void add_column(uint8_t column, uint16_t total, wire::Coverage coverage) {
  using namespace detail;
  uint8_t* at = record;
  *at = total;
  record = coverage == wire::MASKED ? mask_end : at + 1;
  const uint8_t nibble = uint8_t(uint8_t(total >> 8) << 2) | coverage;
  column_nibbles[column >> 1] |= column & 1 ? uint8_t(nibble << 4) : nibble;
}

// Returns where the codes go.
uint8_t* begin(uint32_t time_us, uint8_t rows, uint8_t columns, uint8_t zero);
void end(const uint8_t* codes_end);
// Starts the frame on its way, and turns to the other buffer for the next.
void send();

}  // namespace frame
