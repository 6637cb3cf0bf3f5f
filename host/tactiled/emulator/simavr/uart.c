// USART0 at ten bits a byte, with one byte of transmit buffer and two of receive.
#include <stdlib.h>

#include "chip.h"

enum { UCSR0A = 0xC0, UCSR0B = 0xC1, UBRR0L = 0xC4, UBRR0H = 0xC5, UDR0 = 0xC6, RECEIVE_VECTOR = 25 };
enum { RXC = 0x80, TXC = 0x40, UDRE = 0x20, U2X = 0x02, RXEN = 0x10, TXEN = 0x08 };

static unsigned bit_cycles(const avr_t *avr) {
  return ((avr->data[UBRR0H] << 8 | avr->data[UBRR0L]) + 1) * (avr->data[UCSR0A] & U2X ? 8 : 16);
}

static uint8_t read_status(avr_t *avr, avr_io_addr_t address, void *param) {
  const struct chip *chip = param;
  const bool complete = chip->completion_owed && avr->cycle >= chip->line_free_at;
  return (avr->data[address] & U2X) | (chip->fifo_count ? RXC : 0) | (complete ? TXC : 0) |
         (avr->cycle >= chip->buffer_free_at ? UDRE : 0);
}

static void write_status(avr_t *avr, avr_io_addr_t address, uint8_t value, void *param) {
  struct chip *chip = param;
  if ((value & TXC) && avr->cycle >= chip->line_free_at) chip->completion_owed = false;
  avr->data[address] = (avr->data[address] & ~U2X) | (value & U2X);
}

static void write_data(avr_t *avr, avr_io_addr_t address, uint8_t value, void *param) {
  struct chip *chip = param;
  (void)address;
  if (!(avr->data[UCSR0B] & TXEN) || avr->cycle < chip->buffer_free_at) return;
  chip->buffer_free_at = avr->cycle > chip->line_free_at ? avr->cycle : chip->line_free_at;
  chip->line_free_at = chip->buffer_free_at + 10UL * bit_cycles(avr);
  chip->completion_owed = true;
  if (chip->sent_count < chip->sent_room) {
    chip->sent[chip->sent_count++] =
        (struct sent_byte){chip->line_free_at, CYCLES_PER_S / bit_cycles(avr), value};
  }
}

static uint8_t read_data(avr_t *avr, avr_io_addr_t address, void *param) {
  struct chip *chip = param;
  (void)address;
  const uint8_t byte = chip->fifo[0];
  chip->fifo[0] = chip->fifo[1];
  if (chip->fifo_count) --chip->fifo_count;
  avr_clear_interrupt(avr, chip->receive_vector);
  if (chip->fifo_count) avr_raise_interrupt(avr, chip->receive_vector);
  return byte;
}

static avr_cycle_count_t byte_cycles(const struct chip *chip) {
  return 10UL * CYCLES_PER_S / chip->host_baud;
}

static avr_cycle_count_t deliver(avr_t *avr, avr_cycle_count_t when, void *param) {
  struct chip *chip = param;
  uint8_t byte = chip->queue[chip->queue_tail++];
  const int baud = (int)(CYCLES_PER_S / bit_cycles(avr));
  if (abs(baud - chip->host_baud) * 25 > baud) byte = nrand48(chip->random);
  if ((avr->data[UCSR0B] & RXEN) && chip->fifo_count < 2) {
    chip->fifo[chip->fifo_count++] = byte;
    avr_raise_interrupt(avr, chip->receive_vector);
  }
  return chip->queue_tail == chip->queue_head ? 0 : when + byte_cycles(chip);
}

void chip_receive(struct chip *chip, const uint8_t *data, int length, int baud) {
  chip->host_baud = baud;
  if (length && chip->queue_tail == chip->queue_head) {
    avr_cycle_timer_register(chip->avr, byte_cycles(chip), deliver, chip);
  }
  for (int index = 0; index < length; ++index) chip->queue[chip->queue_head++] = data[index];
}

void uart_reset(struct chip *chip) {
  chip->queue_tail = chip->queue_head;
  chip->fifo_count = 0;
  chip->completion_owed = false;
}

void uart_attach(struct chip *chip) {
  const avr_int_table_t *interrupts = &chip->avr->interrupts;
  for (int index = 0; index < interrupts->vector_count; ++index) {
    if (interrupts->vector[index]->vector == RECEIVE_VECTOR) chip->receive_vector = interrupts->vector[index];
  }
  for (int address = UCSR0A; address <= UDR0; ++address) hook(chip, address, NULL, NULL);
  hook(chip, UCSR0A, read_status, write_status);
  hook(chip, UDR0, read_data, write_data);
}
