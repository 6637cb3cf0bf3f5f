// Gathers bytes into commands. Nothing comes out unless its CRC holds.
#pragma once
#include "crc32.h"
#include "packets.h"

class Receiver {
 public:
  // The length of the command that this byte completes, or 0.
  uint8_t feed(uint8_t byte) {
    if (byte == wire::SLIP_END) {
      const bool sound = length_ > CRC_BYTES && length_ <= sizeof buffer_ && crc_.closes();
      const uint8_t content = sound ? length_ - CRC_BYTES : 0;
      length_ = 0;
      crc_ = crc32::Checksum();
      escaped_ = false;
      return content;
    }
    if (escaped_) byte = byte == wire::SLIP_ESCAPED_END ? wire::SLIP_END : wire::SLIP_ESCAPE;
    escaped_ = !escaped_ && byte == wire::SLIP_ESCAPE;
    if (escaped_ || length_ > sizeof buffer_) return 0;
    if (length_ < sizeof buffer_) buffer_[length_] = byte;
    ++length_;
    crc_.add(byte);
    return 0;
  }

  const uint8_t* content() const { return buffer_; }

 private:
  static constexpr uint8_t CRC_BYTES = 4;
  uint8_t buffer_[sizeof(wire::Configure) + CRC_BYTES] = {};
  // One past the buffer's size once the packet is too long.
  uint8_t length_ = 0;
  crc32::Checksum crc_ = {};
  bool escaped_ = false;
};
