"""Republishes tactiled as stamped standard ROS 2 messages. Needs only rclpy and pyzmq, on Python 3.10+.

Usage: python3 ros2_bridge.py --ros-args -p endpoint:=tcp://127.0.0.1:5556

tactile/SENSOR/PAD/pressure   sensor_msgs/Image                 32FC1, kPa
tactile/SENSOR/PAD/wrench     geometry_msgs/WrenchStamped       force.z in N, into the pad
tactile/SENSOR/contact        diagnostic_msgs/DiagnosticArray   "start" or "end"
tactile/SENSOR/result         diagnostic_msgs/DiagnosticArray   final only; the message is the label
diagnostics                   diagnostic_msgs/DiagnosticArray   the link and its counters
"""

import array
import json
import re
import sys
from typing import Any

import rclpy
import zmq
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Vector3, Wrench, WrenchStamped
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import Image
from std_msgs.msg import Header

Fields = dict[str, Any]


def ros_name(text: str) -> str:
    return re.sub(r"^(?=\d|$)", "n", re.sub(r"[^A-Za-z0-9]+", "_", text).strip("_"))


def header(fields: Fields, frame_id: str) -> Header:
    seconds, nanoseconds = divmod(round(fields["time"] * 1e9), 10**9)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def diagnostic(fields: Fields, sound: bool, message: str) -> DiagnosticArray:
    status = DiagnosticStatus(
        level=DiagnosticStatus.OK if sound else DiagnosticStatus.WARN,
        name=f"tactiled: {fields['sensor']}",
        message=message,
        hardware_id=fields["sensor"],
        values=[KeyValue(key=key, value=json.dumps(value)) for key, value in fields.items()],
    )
    return DiagnosticArray(header=header(fields, ros_name(fields["sensor"])), status=[status])


def convert(topic: str, fields: Fields) -> list[tuple[str, Any]]:
    sensor = ros_name(fields["sensor"])
    if topic == "status":
        sound = fields["connected"] and not fields["problem"]
        return [
            ("diagnostics", diagnostic(fields, sound, fields["problem"] or ("ok" if sound else "starting")))
        ]
    if topic == "contact":
        return [
            (
                f"tactile/{sensor}/contact",
                diagnostic(fields, fields.get("reason") != "fault", fields["state"]),
            )
        ]
    if topic == "result":
        return [(f"tactile/{sensor}/result", diagnostic(fields, fields["known"], fields["label"]))] * fields[
            "final"
        ]
    height, width = fields["shape"][-2:]
    converted: list[tuple[str, Any]] = []
    for index, pad in enumerate(fields["pads"]):
        name = ros_name(pad["name"])
        stamped = header(fields, f"{sensor}_{name}")
        kpa = array.array("f", fields["pressure"][index * height * width : (index + 1) * height * width])
        image = Image(
            header=stamped,
            height=height,
            width=width,
            encoding="32FC1",
            is_bigendian=int(sys.byteorder == "big"),
            step=4 * width,
            data=array.array("B", kpa.tobytes()),
        )
        wrench = Wrench(
            force=Vector3(x=0.0, y=0.0, z=-float(pad["force_n"])), torque=Vector3(x=0.0, y=0.0, z=0.0)
        )
        converted.append((f"tactile/{sensor}/{name}/pressure", image))
        converted.append((f"tactile/{sensor}/{name}/wrench", WrenchStamped(header=stamped, wrench=wrench)))
    return converted


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("tactiled_bridge")
    socket = zmq.Context().socket(zmq.SUB)
    socket.connect(node.declare_parameter("endpoint", "tcp://127.0.0.1:5556").value)
    for topic in ("frame", "contact", "result", "status"):
        socket.subscribe(f"{topic} ")
    publishers: dict[str, Any] = {}
    try:
        while rclpy.ok():
            if socket.poll(100):
                topic, _, body = socket.recv_string().partition(" ")
                for name, message in convert(topic, json.loads(body)):
                    if name not in publishers:
                        publishers[name] = node.create_publisher(type(message), name, 10)
                    publishers[name].publish(message)
            rclpy.spin_once(node, timeout_sec=0)
    except (KeyboardInterrupt, ExternalShutdownException):
        pass
    finally:
        rclpy.try_shutdown()


if __name__ == "__main__":
    main()
