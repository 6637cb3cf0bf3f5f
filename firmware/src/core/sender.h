// Sends one packet at a time, a byte for each call of pump(), so that the scan can do it in passing.
#pragma once
#include "board.h"
#include "crc32.h"
#include "packets.h"

namespace sender {

struct Span {
  const uint8_t* begin;
  const uint8_t* end;
};

// The packet's content is the spans joined. They must stay unchanged until flush() has returned.
void start(Span first, Span second = Span(), Span third = Span());
void flush();

template <class Packet>
void send(Packet&& packet) {
  packet.id = packet.ID;
  const uint8_t* bytes = reinterpret_cast<const uint8_t*>(&packet);
  start({bytes, bytes + sizeof packet});
  flush();
}

namespace detail {
// Empty whenever the next byte is anything but plain content.
extern Span plain;
extern crc32::Checksum crc;
void send_escape(uint8_t byte);
void move_on();
}  // namespace detail

HOT void pump() {
  using namespace detail;
  if (!board::can_send()) return;
  const uint8_t* at = plain.begin;
  if (at == plain.end) return move_on();
  const uint8_t byte = *at++;
  plain.begin = at;
  crc.add(byte);
  if (byte == wire::SLIP_END || byte == wire::SLIP_ESCAPE) return send_escape(byte);
  board::send(byte);
}

}  // namespace sender
