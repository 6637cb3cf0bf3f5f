// The CRC-32 of zlib, a byte at a time and in bytes throughout, which is far quicker on an 8-bit chip.
#pragma once
#include "board.h"

namespace crc32 {

// Byte n of the usual table's entry i is planes[n][i].
extern const uint8_t planes[4][256] IN_FLASH;

// Low byte first. It holds the finished CRC, not its inverse, so it starts at zero.
struct Checksum {
  uint8_t bytes[4];

  HOT void add(uint8_t byte) {
    const uint8_t* entry = &planes[0][0] + uint8_t(bytes[0] ^ byte);
    bytes[0] = bytes[1] ^ board::read_flash(entry);
    bytes[1] = bytes[2] ^ board::read_flash(entry + 256);
    bytes[2] = bytes[3] ^ board::read_flash(entry + 512);
    bytes[3] = board::read_flash(entry + 768);
  }

  // True after a message followed by its own CRC.
  bool closes() const { return bytes[0] == 0x1C && bytes[1] == 0xDF && bytes[2] == 0x44 && bytes[3] == 0x21; }
};

}  // namespace crc32
