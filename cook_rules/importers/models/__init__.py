"""What glTF, FBX and OBJ share once they are parts: the steps that make a model ready to play. Start at steps.py."""
