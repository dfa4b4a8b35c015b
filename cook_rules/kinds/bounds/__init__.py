"""The boxes round scenes, clips and joints.

A cooker reads one file, and a level's meshes are in many. So a scan keeps a small *envelope* of each mesh and
scene, and a scene or clip is cooked with the envelopes of all that it shows. A scene that another places is summed
up once, as its *cage*. An edit that leaves them as they were measures nothing again.

The arithmetic is only what IEEE 754 rounds exactly, in a fixed order, so the bytes are the same everywhere.
"""
