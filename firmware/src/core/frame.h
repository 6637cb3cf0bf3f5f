// Packs a frame while it is scanned. docs/protocol.md gives the layout.
#pragma once
#include "board.h"
#include "packets.h"

namespace frame {

namespace detail {
extern uint8_t* column_nibbles;
extern uint8_t* record;
extern uint8_t* extra;
}  // namespace detail

// Packs 7-bit codes. The chip shifts one place a cycle but multiplies in two, hence `scale_`.
class Codes {
 public:
  explicit Codes(uint8_t* buffer) : at_(buffer) {}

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
    const uint16_t shifted = code * scale_;
    *at_++ = pending_ | uint8_t(shifted);
    pending_ = shifted >> 8;
    scale_ >>= 1;
  }

  HOT uint8_t* finish() {
    if (scale_ != 1) *at_++ = pending_;
    return at_;
  }

 private:
  uint8_t* at_;
  uint8_t pending_ = 0;
  uint8_t scale_ = 1;
};

// One column's record. Its mask is written as the rows go by, and dropped if it says nothing.
class Column {
 public:
  HOT Column() { ++detail::record; }

  HOT void mark_sent() { mask_ |= bit_; }

  HOT void next_row() {
    bit_ <<= 1;
    if (bit_) return;
    store_mask();
    bit_ = 1;
  }

  HOT void finish(uint8_t* start, uint8_t column, uint16_t total, uint8_t sent, uint8_t rows) {
    using namespace detail;
    uint8_t nibble = uint8_t(total >> 8) << 2;
    *start = total;
    if (sent == 0) {
      record = start;
      return;
    }
    if (sent == rows) {
      record = start + 1;
      nibble |= wire::WHOLE;
    } else {
      if (bit_ != 1) store_mask();
      nibble |= wire::MASKED;
    }
    column_nibbles[column >> 1] |= column & 1 ? uint8_t(nibble << 4) : nibble;
  }

 private:
  HOT void store_mask() {
    *detail::record++ = mask_;
    mask_ = 0;
  }

  uint8_t mask_ = 0;
  uint8_t bit_ = 1;
};

// Returns where the codes go.
uint8_t* begin(uint32_t time_us, uint8_t rows, uint8_t columns, uint8_t zero);
void end(const uint8_t* codes_end);
// Starts the frame on its way, and turns to the other buffer for the next.
void send();

}  // namespace frame
