from codegen.outputs import generate

for path, text in generate().items():
    path.write_text(text, "utf-8", newline="\n")
