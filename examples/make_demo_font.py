"""Makes the demo's font: Latin and Cyrillic capitals, drawn with a round pen. Run it from anywhere to write it again."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

STEP, PEN, GAP = 100, 55, 190
# The characters that share a shape, and its strokes. A point is two digits: X, and then Y, with the baseline at 1.
STROKES = {
    "AА": "01052745 4541 0343",
    "BВ": "013142433404 3445463707 0107",
    "CС": "4231110206173746",
    "D": "01314246370701",
    "EЕ": "41010747 0434",
    "F": "010747 0434",
    "G": "2444423111020617 173746",
    "HН": "0107 4147 0444",
    "I": "0121 0727 1117",
    "J": "0211213237",
    "KК": "0107 471404 1441",
    "L": "070141",
    "MМ": "0107346761",
    "N": "01074147",
    "OО0": "113142463717060211",
    "PР": "01073746453404",
    "Q": "113142463717060211 2340",
    "R": "01073746453404 2441",
    "S": "021131424334140506173746",
    "TТ": "0747 2721",
    "U": "070211314247",
    "V": "072147",
    "W": "0711355167",
    "XХ": "0147 0741",
    "Y": "072447 2421",
    "Z": "07470141",
    "Б": "4707013142433404",
    "Г": "010747",
    "Д": "00015150 11274741",
    "Ё": "41010747 0434 1919 3939",
    "Ж": "3137 012407 614467 2444",
    "З3": "02113142433424 344546371706",
    "И": "07014741",
    "Й": "07014741 1939",
    "Л": "0112174741",
    "П": "01074741",
    "У": "0724 471101",
    "Ф": "3137 1252636556160503 0312",
    "Ц": "07015150 4147",
    "Ч": "07051444 4741",
    "Ш": "07016167 3137",
    "Щ": "07017170 3137 6167",
    "Ъ": "07171141525344 4414",
    "Ы": "07012132332404 5157",
    "Ь": "07013142433404",
    "Э": "0211314246371706 2444",
    "Ю": "0107 0424 314152564737262231",
    "Я": "41471706051444 2401",
    "1": "061711 0121",
    "2": "06173746450141",
    "4": "31370343",
    "5": "0211314244350507 0747",
    "6": "37170602113142433404",
    "7": "074711",
    "8": "143443423111020314 1405061737464534",
    "9": "1131424637170605 051444",
    ".": "0101",
    ",": "1100",
    ":": "0101 0505",
    "!": "0101 0307",
    "?": "2121 23244546371706",
    "'": "0607",
    "-": "0434",
    "%": "0147 0606 4242",
    " ": "",
}


def segments_of(strokes):
    for stroke in strokes.split():
        yield from pairwise((np.array([*map(int, stroke)]).reshape(-1, 2) - (0, 1)) * STEP + (GAP // 2, PEN))


def outline(strokes):
    """Each segment is a contour of its own, so they overlap. Also gives its advance."""
    pen, segments = TTGlyphPen(None), list(segments_of(strokes))
    for start, end in segments:
        angles = np.arctan2(*(end - start)[::-1]) + np.linspace(np.pi / 2, -np.pi / 2, 7)  # clockwise
        cap = PEN * np.column_stack([np.cos(angles), np.sin(angles)])
        first, *others = map(tuple, np.rint([*(end + cap), *(start - cap)]).astype(int).tolist())
        pen.moveTo(first)
        for point in others:
            pen.lineTo(point)
        pen.closePath()
    right = max((int(point[0]) for segment in segments for point in segment), default=2 * STEP)
    return pen.glyph(), right + GAP // 2


def main():
    names = {characters: f"uni{ord(characters[0]):04X}" for characters in STROKES}
    shapes = {".notdef": outline("0141470701")} | {
        names[key]: outline(strokes) for key, strokes in STROKES.items()
    }
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder([*shapes])
    font.setupCharacterMap({ord(c): name for key, name in names.items() for c in key + key.lower()})
    font.setupGlyf({name: glyph for name, (glyph, _) in shapes.items()})
    font.setupHorizontalMetrics(
        {name: (advance, getattr(glyph, "xMin", 0)) for name, (glyph, advance) in shapes.items()}
    )
    font.setupHorizontalHeader(ascent=950, descent=-150)
    font.setupNameTable({"familyName": "Courtyard", "styleName": "Regular"})
    font.setupOS2(fsType=0, sTypoAscender=950, sTypoDescender=-150, usWinAscent=950, usWinDescent=150)
    font.setupPost()
    font.updateHead(created=2082844800, modified=2082844800)  # 1970, so that its bytes stay the same
    font.font.recalcTimestamp = False
    addOpenTypeFeaturesFromString(
        font.font, "feature kern { pos uni0059 uni0041 -90; pos uni0041 uni0059 -90; } kern;"
    )
    (folder := Path(__file__).with_name("demo") / "fonts").mkdir(exist_ok=True)
    font.save(folder / "courtyard.ttf")


if __name__ == "__main__":
    main()
