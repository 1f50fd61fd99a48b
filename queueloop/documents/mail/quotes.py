"""Stripping quoted history from a reply, to leave what the sender wrote."""

import re
from dataclasses import dataclass

ATTACHED_MARK = "---------- Attached message ----------"
_MAX_LINE_LENGTH = 400  # only this much of a line is matched against the patterns

_FORWARD_SUBJECT = re.compile(
    r"\W*(?:\[[^\]]*\]\s*)?(?:fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|fs|ilt|пересл|转发|轉寄|転送|전달)\s*[:：]",
    re.I,
)
_FORWARD_MARK = re.compile(
    r"[-_=\s]*(?:begin forwarded message|forwarded (?:message|by)|weitergeleitete nachricht"
    r"|anfang der weitergeleiteten|message (?:transféré|réexpédié)|début du message (?:transféré|réexpédié)"
    r"|(?:inicio del )?mensaje reenviado|messaggio inoltrato|inizio messaggio inoltrato|mensagem encaminhada"
    r"|(?:begin )?doorgestuurd bericht|vidarebefordrat m|videresendt (?:besked|m)|wiadomość przekazana"
    r"|пересылаемое сообщение|转发的?邮件|転送されたメッセージ|전달된 메시지)",
    re.I,
)
_ORIGINAL_MARK = re.compile(
    r"[-_]{2,}\s*(?:original(?: message|nachricht| e?-?mail|-nachricht)?|reply message"
    r"|ursprüngliche nachricht"
    r"|message d['’]origine|message original|mensaje original|messaggio originale|mensagem original"
    r"|oorspronkelijk bericht|origineel bericht|ursprungligt meddelande|oprindelig meddelelse"
    r"|opprinnelig melding|alkuperäinen viesti|oryginalna wiadomość|wiadomość oryginalna|původní zpráva"
    r"|исходное сообщение|原始邮件|元のメッセージ|원본 메시지)\s*[-_]{2,}"
    r"|\W*(?:please )?(?:reply|type your reply|write) above this line\W*",
    re.I,
)
_WROTE = re.compile(
    r"\b(?:wrote|writes|said|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|geschreven|skrev|kirjoitti"
    r"|napisał|pisze|napsal|írta|yazdı|a scris|έγραψε|писала?|написала?|пишет|quoting|zitat von)\b"
    r"|写道|寫道|書きました|작성",
    re.I,
)
_DATED = re.compile(r"\d[:.]\d\d|\d{4}|\d/\d")
_ON_DATE = re.compile(r"(?:On|Am|Le|El|Il|Em|Op|Den|På|W dniu|Dne)\s")
_FROM = re.compile(
    r"\*?(?:from|von|de|da|van|från|fra|od|lähettäjä|kimden|от"
    r"|发件人|寄件者|差出人|보낸 사람)\s?[:：]",
    re.I,
)
_SENT = re.compile(
    r"\*?(?:sent|date|gesendet|datum|envoyé|enviad[oa](?: el| em)?|fecha|inviato|data|verzonden|skickat|sendt"
    r"|dato|wysłano|odesláno|lähetetty"
    r"|tarih|отправлено|дата|发送时间|寄件日期|日期|送信日時|보낸 날짜)\s?[:：]",
    re.I,
)
_SUBJECT = re.compile(
    r"\*?(?:subject|betreff|objet|asunto|oggetto|assunto|onderwerp|ämne|emne|temat|předmět|aihe|konu|тема"
    r"|主题|主旨|件名|제목)\s?[:：]",
    re.I,
)
_OTHER_HEADER = re.compile(
    r"\*?(?:to|b?cc|reply-to|attachments|importance|an|kopie|antwort an|à|pour|répondre à|aan|antwoord aan"
    r"|para|responder a|a|rispondi a|till|til|do|komu|vastaanottaja|kime|кому|收件人|宛先|받는 사람)\s?[:：]",
    re.I,
)


@dataclass(frozen=True)
class QuotedHead:
    """The headers of a forwarded or quoted mail within a text, as indexes of its lines."""

    sender: int
    date: int
    subject: int
    end: int  # the line after the last header


def quoted_heads(lines: list[str]) -> list[QuotedHead]:
    """`lines` are stripped, and have no quotation marks."""
    heads = []
    for start in range(len(lines)):
        if not _is_header_block(lines, start):
            continue
        block = range(start + 1, min(start + 12, len(lines)))
        date, subject = (next(at for at in block if label.match(lines[at])) for label in (_SENT, _SUBJECT))
        end = max(date, subject) + 1
        while end < len(lines) and _OTHER_HEADER.match(lines[end]):
            end += 1
        heads.append(QuotedHead(start, date, subject, end))
    return heads


def is_forward_subject(subject: str) -> bool:
    return _FORWARD_SUBJECT.match(subject) is not None


def own_text(text: str, subject: str) -> str:
    """Answers between quotations stay, and so does what is forwarded. Never empty if the text is not."""
    if is_forward_subject(subject):
        return text
    lines = text.split("\n")
    starts = [line.strip()[:_MAX_LINE_LENGTH] for line in lines]
    kept: list[str] = []
    index = 0
    while index < len(lines):
        if _is_forward(starts[index], follows_quote=len(kept) < index):
            kept += lines[index:]
            break
        if _is_header_block(starts, index):
            break
        if end := _attribution_end(starts, index):
            if not _is_quoted(_next_text(starts, end)):  # the history follows without marks
                break
            index = end
            continue
        if not _is_quoted(starts[index]):
            kept.append(lines[index])
        index += 1
    while kept and not kept[-1].strip("-_ \t\xa0"):
        kept.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip() or text


def text_above_forward(text: str) -> str:
    """The text above a forwarded or attached mail."""
    lines = text.split("\n")
    starts = [line.strip()[:_MAX_LINE_LENGTH] for line in lines]
    for index, line in enumerate(starts):
        is_marked = line == ATTACHED_MARK or _is_forward(line, False) or _ORIGINAL_MARK.fullmatch(line)
        if is_marked or _is_header_block(starts, index):
            return "\n".join(lines[:index]).strip()
    return text


def _is_quoted(line: str) -> bool:
    return line.startswith((">", "＞")) and not line.startswith(">From ")


def _is_forward(line: str, follows_quote: bool) -> bool:
    """Apple Mail quotes what it forwards, but a forward further down a quotation is history."""
    if _is_quoted(line) and not follows_quote:
        line = line[1:]
    return bool(_FORWARD_MARK.match(line)) and (line.endswith((":", "-")) or line.startswith("-"))


def _next_text(lines: list[str], index: int) -> str:
    return next((line for line in lines[index : index + 5] if line), "")


def _is_header_block(lines: list[str], index: int) -> bool:
    """Whether Outlook's quoted headers start here. A subject is required: a ticket has From and Date too."""
    if not _FROM.match(lines[index]):
        return False
    block = lines[index + 1 : index + 12]
    return any(map(_SENT.match, block)) and any(map(_SUBJECT.match, block))


def _attribution_end(lines: list[str], index: int) -> int | None:
    """The line after the `-- Original --` or `Jane wrote:` that starts here, and may be wrapped."""
    first = lines[index]
    if not first or _is_quoted(first):
        return None
    if _ORIGINAL_MARK.fullmatch(first):
        return index + 1
    is_wrapped = _ON_DATE.match(first) and _DATED.search(first) and not first.endswith((".", "?", "!"))
    for end in range(index + 1, min(index + (3 if is_wrapped else 1), len(lines)) + 1):
        last = lines[end - 1]
        if not last or _is_quoted(last) or (end > index + 1 and _ON_DATE.match(last)):
            return None
        if last.endswith((":", "：")):
            line = " ".join(lines[index:end])
            wrote, dated, addressed = _WROTE.search(line), _DATED.search(line), "@" in line
            if _is_quoted(_next_text(lines, end)):
                return end if wrote or (dated and addressed) else None
            return end if wrote and dated and (addressed or re.search(r"\d:\d\d", line)) else None
    return None
