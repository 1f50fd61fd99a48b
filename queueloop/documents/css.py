"""Just enough CSS to know what a browser would hide, and what it would set side by side."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby, pairwise
from operator import eq, ge, gt, le, lt
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color4 import parse_color

from queueloop.errors import ItemError

Style = dict[str, str]
_Declarations = list[tuple[bool, str, str]]  # whether important, name, value

MAX_CHARACTERS = 3_000_000
MAX_SECONDS = 30
_MAX_PARENT_SELECTOR = 2000  # characters; each level of nested rules can multiply a selector's length

_SIZES = ("height", "max-height", "width", "max-width")
_OFFSETS = ("left", "top", "text-indent", "margin-left")
_PROPERTIES = {
    *("display", "visibility", "opacity", "overflow", "position", "flex-direction", "white-space"),
    *("color", "font-size", "background-color", "background-image", *_SIZES, *_OFFSETS),
    *("box-shadow", "text-shadow", "text-stroke", "background-clip", "border", "border-top", "border-bottom"),
    *("animation", "animation-name", "color-scheme", "float", "margin-top", "transform"),
}
_CONTROL = {"color": "#000000", "background-color": "#efefef"}
# What a browser's own style sheet says, as far as it decides whether text shows.
_DEFAULTS: dict[str, Style] = {
    **{tag: {"display": "inline"} for tag in ("span", "b", "i", "em", "strong", "small", "font", "label")},
    **{tag: {"display": "table-cell"} for tag in ("td", "th")},
    **dict.fromkeys(("button", "input", "select", "textarea"), _CONTROL),
    "a": {"display": "inline", "color": "#0000ee"},
    "svg": {"background-image": "its own shapes"},
}
_DISPLAY = re.compile(r"none|contents|inherit|initial|unset|revert|block|inline|table|flex|grid|flow|list-")
_ATTRIBUTES = {"color": "color", "bgcolor": "background-color", "background": "background-image"}
_IMAGE = re.compile(r"(?:url|gradient|var)\(")
_FONT_SIZE = re.compile(r"(?<![^ ])(?:[\d.]++(?:px|pt|r?em|%)|0(?![\w.]))")
_LENGTH = re.compile(r"([-+]?\d*\.?\d+)(px|pt|r?em|%|dppx|dpi|dpcm)?")
_PIXELS = {None: 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "%": 0.16}
_PIXELS |= {"dppx": 1, "dpi": 1 / 96, "dpcm": 2.54 / 96}  # resolutions, as a pixel ratio
_VIEWPORT = {"width": 1280, "height": 800, "pixel-ratio": 1, "resolution": 1}
_MEDIA = {"all", "screen", "color", "orientation:landscape", "prefers-color-scheme:light", "hover:hover"}
_COMPARISONS = {"min-": ge, ">=": ge, "max-": le, "<=": le, ">": gt, "<": lt}

_parse_block = tinycss2.parse_blocks_contents


class StyleSheet:
    """The rules in a page's `style` elements that apply on a desktop screen."""

    def __init__(self, root: Any) -> None:
        self._deadline = time.monotonic() + MAX_SECONDS
        self._matcher = cssselect2.Matcher()
        self._names = {f".{name}" for names in root.xpath("//@class") for name in names.split()}
        self._names |= {f"#{name}" for name in root.xpath("//@id")}
        self._inline = lru_cache(1000)(lambda text: _declarations(_parse_block(_tokens(text))))
        self._has_backgrounds = False
        self._incomplete = any("stylesheet" in link.get("rel", "").lower() for link in root.iter("link"))
        for style in root.xpath("//style[not(ancestor::template)]"):
            if _media_matches(style.get("media", "")):
                self._add_rules(tinycss2.parse_stylesheet(_tokens(style.text or "")), [], False)
        top = _Element.from_html_root(root)
        top.check_time = self._check_time
        self.styles: dict[Any, Style] = {}
        for element in top.iter_subtree():
            self.styles[element.etree_element] = self._style(element)
        self._incomplete |= any(map(_is_dark_only, root.xpath("//meta[@name='color-scheme']/@content")))

    @property
    def backgrounds_known(self) -> bool:
        """Whether the background behind any text can be worked out from the text's ancestors alone."""
        is_painted, overlaps = self._has_backgrounds, False
        for element, style in self.styles.items():
            paints = element.tag == "img" or any(name.startswith(("background", "border")) for name in style)
            if _is_dark_only(style.get("color-scheme", "")) or (
                paints and element.tag in ("col", "colgroup")
            ):
                return False
            is_painted |= paints
            overlaps |= (
                _is_positioned(style) or "transform" in style or style.get("margin-top", "")[:1] == "-"
            )
        return not self._incomplete and not (is_painted and overlaps)

    def _add_rules(self, rules: list[Any], selectors: list[str], layered: bool) -> None:
        """`selectors` are those of the enclosing rule, if there is one."""
        if declarations := _declarations(rules):
            for selector in selectors:
                self._add_selector(selector, declarations, layered)
        for rule in rules:
            self._check_time()
            if rule.type == "qualified-rule":
                if inner := self._selectors(rule.prelude, selectors):
                    self._add_rules(_parse_block(rule.content), inner, layered)
            elif rule.type == "at-rule":
                name, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip().lower()
                self._incomplete |= name == "import" and "font" not in condition
                if (
                    name == "layer"
                    or (name == "media" and _media_matches(condition))
                    or (name == "container" and _media_matches(condition[condition.find("(") :]))
                    or (name == "supports" and not condition.startswith("not"))
                ):
                    self._add_rules(_parse_block(rule.content or []), selectors, layered or name == "layer")

    def _selectors(self, prelude: list[Any], parents: list[str]) -> list[str]:
        """Skips selectors that need a class or an id that the page lacks, as most of a framework's do."""
        parent = f":is({','.join(parents)})"
        selectors = []
        for is_comma, group in groupby(prelude, lambda token: token == ","):
            tokens = list(group)
            needed = {f"#{token.value}" for token in tokens if token.type == "hash"}
            needed |= {f".{b.value}" for a, b in pairwise(tokens) if a == "." and b.type == "ident"}
            if not is_comma and needed <= self._names and len(parent) < _MAX_PARENT_SELECTOR:
                text = tinycss2.serialize(tokens)
                if parents:
                    text = text.replace("&", parent, 1) if "&" in tokens else f"{parent} {text}"
                selectors.append(text)
        return selectors

    def _add_selector(self, text: str, declarations: _Declarations, layered: bool) -> None:
        self._check_time()
        applied = False
        with suppress(Exception):  # a selector that the library does not know makes it raise almost anything
            (selector,) = cssselect2.compile_selector_list(text)
            if applied := selector.pseudo_element is None:
                selector.test = partial(self._test_with_deadline, selector.test)
                self._matcher.add_selector(selector, (layered, declarations))
        if any(name.startswith("background") for _, name, _ in declarations):
            self._has_backgrounds = True
            self._incomplete |= not applied

    def _test_with_deadline(self, test: Any, element: "_Element") -> Any:
        self._check_time()
        return test(element)

    def _check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise _too_many_styles()

    def _style(self, wrapped: "_Element") -> Style:
        self._check_time()
        element = wrapped.etree_element
        is_anchor = element.tag == "a" and element.get("href") is None
        style = dict(_DEFAULTS.get("span" if is_anchor else element.tag, {}))
        if element.get("hidden") is not None:
            style["display"] = "none"
        for attribute, name in _ATTRIBUTES.items():
            if value := element.get(attribute):
                style[name] = value.lower()
        if element.tag == "font" and element.get("size"):
            style["font-size"] = "medium"
        # Matches come by specificity. A rule in a layer is weaker than others, unless both are important.
        ranked = [
            ((important, int(layered == important)), name, value)
            for *_, (layered, declarations) in self._matcher.match(wrapped)
            for important, name, value in declarations
        ]
        inline = self._inline(element.get("style", ""))
        ranked += [((important, 2), name, value) for important, name, value in inline]
        style |= {name: value for _, name, value in sorted(ranked, key=lambda each: each[0])}
        ignored: tuple[str, ...] = ()
        if {style.get("animation", "none"), style.get("animation-name", "none")} != {"none"}:
            ignored += ("opacity", "visibility")  # it may fade in
        if not _can_clip(style, self.styles.get(element.getparent(), {})):
            ignored += ("overflow",)
        return {
            name: value
            for name, value in style.items()
            if value not in ("inherit", "unset") and name not in ignored
        }


class _Element(cssselect2.ElementWrapper):  # type: ignore[misc]
    """Checks the time at each step through the tree, since one selector can take exponentially many."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.check_time: Any = self.parent and self.parent.check_time
        if self.check_time:
            self.check_time()

    @property
    def ancestors(self) -> Iterator["_Element"]:
        return self._follow("parent")

    @property
    def previous_siblings(self) -> Iterator["_Element"]:
        return self._follow("previous")

    def _follow(self, link: str) -> Iterator["_Element"]:
        element = self
        while element := getattr(element, link):
            self.check_time()
            yield element


def _is_positioned(style: Style) -> bool:
    return style.get("position") in ("absolute", "fixed")


def _can_clip(style: Style, parent: Style) -> bool:
    """An inline box and a table cell grow to fit their text, whatever size they are given."""
    is_made_a_block = (
        _is_positioned(style)
        or style.get("float", "none") != "none"
        or parent.get("display", "").endswith(("flex", "grid"))
    )
    return is_made_a_block or style.get("display") not in ("inline", "table-cell")


def _is_dark_only(schemes: str) -> bool:
    return "dark" in schemes and "light" not in schemes


def is_removed(style: Style) -> bool:
    """Whether an element is hidden together with all its descendants."""
    sizes = (_pixels(style.get(name, "")) for name in _SIZES)
    offsets = (_pixels(style.get(name, "")) for name in _OFFSETS)
    return (
        style.get("display") == "none"
        or _pixels(style.get("opacity", "")) == 0
        or (style.get("overflow") == "hidden" and any(size is not None and size <= 1 for size in sizes))
        or any(offset is not None and offset <= -999 for offset in offsets)
    )


@dataclass(frozen=True)
class TextStyle:
    """The inherited styles that hide text. Mails often set size 0 on a table and a real size inside it."""

    background: str | None  # None if unknown
    colour: str = "#000000"
    tiny: bool = False
    hidden: bool = False
    outlined: bool = False  # a shadow, a stroke or a gradient draws the letters, whatever their colour

    def for_child(self, style: Style) -> "TextStyle":
        size = _pixels(style.get("font-size", ""))
        layers = [_hex_colour(style.get(name, "none")) for name in ("background-image", "background-color")]
        if "inset" in style.get("box-shadow", ""):  # Bootstrap paints table cells so
            layers.insert(0, style["box-shadow"])
        is_outlined = any(style.get(name, "none") != "none" for name in ("text-shadow", "text-stroke"))
        painted = (each for each in layers if each not in ("none", "transparent", "initial"))
        return TextStyle(
            background=self.background and next(painted, self.background),
            colour=_hex_colour(style.get("color", self.colour)),
            tiny=size < 3 if size is not None else self.tiny and "font-size" not in style,
            hidden=style["visibility"] in ("hidden", "collapse") if "visibility" in style else self.hidden,
            outlined=self.outlined or is_outlined or style.get("background-clip") == "text",
        )

    @property
    def is_visible(self) -> bool:
        has_contrast = self.outlined or self.colour not in ("transparent", self.background)
        return has_contrast and not (self.tiny or self.hidden)


def _too_many_styles() -> ItemError:
    return ItemError("too_large", "The HTML has too many styles to tell what it hides. Save it as a PDF.")


def _tokens(css: str) -> Any:
    css = re.sub(r"(?<=;base64,)[\w+/=]+", "", css)  # fonts and pictures
    if len(css) > MAX_CHARACTERS:
        raise _too_many_styles()
    return tinycss2.parse_component_value_list(css, skip_comments=True)


def _declarations(nodes: list[Any]) -> _Declarations:
    found = []
    for node in nodes:
        if node.type == "declaration":
            name = node.lower_name.removeprefix("-webkit-")
            longhands = _longhands(name, tinycss2.serialize(node.value).strip().lower())
            found += [(node.important, name, value) for name, value in longhands.items() if value]
    return found


def _longhands(name: str, value: str) -> Style:
    if name == "background":
        return {"background-color": value, "background-image": value if _IMAGE.search(value) else "none"}
    if name == "margin":
        return {"margin-top": value.partition(" ")[0]}
    if name == "font":
        size = _FONT_SIZE.search(value)
        return {"font-size": size[0] if size else value}
    is_valid = _DISPLAY.search(value) if name == "display" else name != "white-space" or value.isprintable()
    return {name: value} if name in _PROPERTIES and is_valid else {}


def _media_matches(queries: str) -> bool:
    for query in queries.lower().split(","):
        conditions = re.findall(r"\([^()]*\)|[\w-]+", query)
        matches = all(_screen_matches(each) for each in conditions if each not in ("only", "not", "and"))
        if matches != ("not" in conditions):
            return True
    return False


def _screen_matches(condition: str) -> bool:
    condition = re.sub(r"[\s()]|-webkit-|device-", "", condition)
    found = re.fullmatch(r"(min-|max-)?(width|height|pixel-ratio|resolution)(:|[<>]=?)(.*)", condition)
    if not found or (limit := _pixels(found[4])) is None:
        return condition in _MEDIA
    compare = _COMPARISONS.get(found[1] or found[3], eq)
    return bool(compare(_VIEWPORT[found[2]], limit))


def _pixels(value: str) -> float | None:
    length = _LENGTH.fullmatch(value[:20])
    return float(length[1]) * _PIXELS[length[2]] if length else None


@lru_cache(1000)
def _hex_colour(value: str) -> str:
    """Normalises an opaque colour to #rrggbb. Anything else but a transparent one is left as written."""
    colour = parse_color(value[:100])
    if getattr(colour, "alpha", None) == 0:
        return "transparent"
    if getattr(colour, "space", None) not in ("srgb", "hsl", "hwb") or colour.alpha < 1:
        return value
    return "#" + bytes(round(255 * max(0, min(1, part or 0))) for part in colour.to("srgb").coordinates).hex()
