#include "sender.h"

namespace sender {
namespace {

enum Stage : uint8_t { IDLE, OPENING, FIRST, SECOND, THIRD, CHECKSUM };
Stage stage;
Span parts[3];
crc32::Checksum checksum;
// The second byte of an escape, and the end of the span that it interrupted.
uint8_t owed;
const uint8_t* resume_end;

}  // namespace

namespace detail {

Span plain;
crc32::Checksum crc;

COLD void send_escape(uint8_t byte) {
  board::send(wire::SLIP_ESCAPE);
  owed = byte == wire::SLIP_END ? wire::SLIP_ESCAPED_END : wire::SLIP_ESCAPED_ESCAPE;
  resume_end = plain.end;
  plain.end = plain.begin;
}

COLD void move_on() {
  if (stage == IDLE) return;
  if (owed) {
    board::send(owed);
    owed = 0;
    plain.end = resume_end;
  } else if (stage == CHECKSUM) {
    board::send(wire::SLIP_END);
    stage = IDLE;
  } else if (stage == THIRD) {
    checksum = crc;
    plain.begin = checksum.bytes;
    plain.end = plain.begin + sizeof checksum;
    stage = CHECKSUM;
  } else {
    if (stage == OPENING) board::send(wire::SLIP_END);
    plain = parts[stage - OPENING];
    stage = Stage(stage + 1);
  }
}

}  // namespace detail

void start(Span first, Span second, Span third) {
  flush();
  parts[0] = first;
  parts[1] = second;
  parts[2] = third;
  detail::crc = crc32::Checksum();
  stage = OPENING;
}

COLD void flush() {
  while (stage != IDLE) pump();
}

}  // namespace sender
