// Prints each recognised object.  Set-up: npm install  Usage: node subscribe.mjs [ENDPOINT]
import { Subscriber } from "zeromq";

const socket = new Subscriber();
socket.connect(process.argv[2] ?? "tcp://127.0.0.1:5556");
socket.subscribe("result ");

for await (const [message] of socket) {
  const result = JSON.parse(message.subarray("result ".length));
  if (result.final) console.log(result.known ? result.label : "unknown");
}
