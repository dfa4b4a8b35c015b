"""Writes ASCII FBX."""

Y_UP = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "UnitScaleFactor": 100}
Z_UP_CENTIMETRES = Y_UP | {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1, "UnitScaleFactor": 1}


def properties(values):
    def line(name, value):
        if isinstance(value, str):
            return f'P: "{name}", "KString", "", "", "{value}"'
        if isinstance(value, tuple):
            return f'P: "{name}", "Vector", "", "A",{",".join(map(str, value))}'
        return f'P: "{name}", "Number", "", "A",{value}'

    return "Properties70: {\n" + "\n".join(line(*item) for item in values.items()) + "\n}"


def array(name, values):
    return f"{name}: *{len(values)} {{\na: {','.join(map(str, values))}\n}}\n"


class Fbx:
    def __init__(self, settings=Y_UP, creator="tests"):
        self.settings, self.creator, self.objects, self.connections = settings, creator, [], []

    def add(self, kind, name, subtype, body):
        self.objects.append(f'{kind}: {len(self.objects) + 1}, "{kind}::{name}", "{subtype}" {{\n{body}\n}}')
        return len(self.objects)

    def connect(self, child, parent, prop=None):
        self.connections.append(
            f'C: "OP",{child},{parent}, "{prop}"' if prop else f'C: "OO",{child},{parent}'
        )

    def triangle(self, name, uv_sets=(), normals=False, colors=()):
        """It faces +Z. Every U of a set is that set's place in the file."""
        body = array("Vertices", [0, 0, 0, 1, 0, 0, 0, 1, 0]) + array("PolygonVertexIndex", [0, 1, -3])
        mapping = 'MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "Direct"\n'
        for n, uv_set in enumerate(uv_sets):
            body += f'LayerElementUV: {n} {{\nName: "{uv_set}"\n{mapping}{array("UV", [n, 0] * 3)}}}\n'
        for n, color in enumerate(colors):
            body += f"LayerElementColor: {n} {{\n{mapping}{array('Colors', color * 3)}}}\n"
        if normals:
            body += f"LayerElementNormal: 0 {{\n{mapping}{array('Normals', [0, 0, 1] * 3)}}}\n"
        return self.add("Geometry", name, "Mesh", body)

    def node(self, name, props=None, *parts, parent=0):
        node = self.add(
            "Model", name, "Mesh" if parts else "Null", properties({"InheritType": 1} | (props or {}))
        )
        self.connect(node, parent)
        for part in parts:
            self.connect(part, node)
        return node

    def texture(self, file="t.png", **props):
        return self.add("Texture", file, "", f'{properties(props)}\nRelativeFilename: "{file}"')

    def material(self, name, props=None, maps=None, model="phong", shader=None):
        material = self.add("Material", name, "", f'ShadingModel: "{model}"\n{properties(props or {})}')
        for prop, texture in (maps or {}).items():
            self.connect(texture, material, prop)
        if shader:  # Maya's shaders name their inputs through a table
            implementation = self.add("Implementation", name, "", properties({"RenderAPI": shader}))
            names = {*(props or {}), *(maps or {})}
            entries = [
                f'Entry: "{n}", "FbxPropertyEntry", "{n[5:]}", "FbxSemanticEntry"' for n in sorted(names)
            ]
            self.connect(material, implementation)
            self.connect(self.add("BindingTable", name, "", "\n".join(entries)), implementation)
        return material

    def data(self):
        header = f'FBXHeaderExtension: {{\nFBXVersion: 7400\nCreator: "{self.creator}"\n}}'
        signs = {"UpAxisSign": 1, "FrontAxisSign": 1, "CoordAxisSign": 1}
        settings = f"GlobalSettings: {{\n{properties(signs | self.settings)}\n}}"
        lines = [header, settings, "Objects: {", *self.objects, "}", "Connections: {", *self.connections, "}"]
        return "\n".join(["; FBX 7.4.0 project file", *lines, ""]).encode()
