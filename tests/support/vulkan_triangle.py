"""Draws one pixel on Vulkan with a pak's lit.vert, lit.frag and t.png, and prints it. Exits 77 without a driver."""

import sys

import numpy as np
import wgpu

from pakformat import Pak
from pakformat.payloads import load_texture

adapters = [a for a in wgpu.gpu.enumerate_adapters_sync() if a.info["backend_type"] == "Vulkan"]
if not adapters:
    sys.exit(77)
device, pak = adapters[0].request_device_sync(required_features=["texture-compression-bc"]), Pak(sys.argv[1])
usage, rgba = wgpu.TextureUsage, "rgba8unorm-srgb"
texture = device.create_texture(
    size=(4, 4, 1), format="bc7-rgba-unorm-srgb", usage=usage.TEXTURE_BINDING | usage.COPY_DST
)
blocks = bytes(load_texture(pak.read("t.png")).levels[0])
device.queue.write_texture({"texture": texture}, blocks, {"bytes_per_row": 16}, (4, 4, 1))
target = device.create_texture(size=(1, 1, 1), format=rgba, usage=usage.RENDER_ATTACHMENT | usage.COPY_SRC)
fields = enumerate((("float32x3", 0), ("float32x3", 12), ("float32x2", 24)))
attributes = [{"format": name, "offset": offset, "shader_location": n} for n, (name, offset) in fields]
vertex, fragment = (device.create_shader_module(code=pak.read(name)) for name in ("lit.vert", "lit.frag"))
pipeline = device.create_render_pipeline(
    layout="auto",
    vertex={
        "module": vertex,
        "entry_point": "main",
        "buffers": [{"array_stride": 32, "attributes": attributes}],
    },
    fragment={"module": fragment, "entry_point": "main", "targets": [{"format": rgba}]},
)
camera = device.create_buffer_with_data(data=np.eye(4, dtype="f4"), usage=wgpu.BufferUsage.UNIFORM)
resources = enumerate(({"buffer": camera}, texture.create_view(), device.create_sampler()))
entries = [{"binding": number, "resource": resource} for number, resource in resources]
corners = np.float32([[x, y, 0.5, 0.4, 0.8, 0.6, 0.5, 0.5] for x, y in ((-1, -1), (3, -1), (-1, 3))])
encoder = device.create_command_encoder()
draw = encoder.begin_render_pass(
    color_attachments=[{"view": target.create_view(), "load_op": "clear", "store_op": "store"}]
)
draw.set_pipeline(pipeline)
draw.set_bind_group(0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
draw.set_vertex_buffer(0, device.create_buffer_with_data(data=corners, usage=wgpu.BufferUsage.VERTEX))
draw.draw(3)
draw.end()
device.queue.submit([encoder.finish()])
print(*bytes(device.queue.read_texture({"texture": target}, {"bytes_per_row": 4}, (1, 1, 1))))
