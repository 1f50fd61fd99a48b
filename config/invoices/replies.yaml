# Words of a reply to a question. An answer that starts with one, or is made of them, is no name or number.
reply: >-
  i, it, its, it's, that, that's, this, they, we, not, don't, dont, do not, no idea, unsure, unknown, dunno, maybe,
  probably, perhaps, neither, both, either, skip, later, next, ask, check, see, look, same, other, another, option,
  use, keep, leave, ignore, delete, remove, dismiss, cancel, quit, exit, help, stop, what, who, why, which, yep, yeah,
  nope, sure, fine, good, true, false, agreed, thanks, please, sorry, duplicate, first, second, third, fourth, last,
  former, latter, top, bottom, one, two, three, the, above, below, ja, nein, weiß nicht, keine ahnung, oui, non, sí,
  no sé, nee, sim, não
