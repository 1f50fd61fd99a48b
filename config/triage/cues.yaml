# Phrases that the triage job looks for, in any case, as whole words.
# These make a sentence a request, whatever else it says.
direct_request: >-
  can you, could you, would you, will you, can someone, could someone, can somebody, could somebody, can anyone,
  could anyone, would someone, would anyone, i need you to, we need you to, i'd like you to, i would like you to,
  könnten sie, können sie, kannst du, könntest du, könnt ihr, würden sie, würdest du, pourriez-vous, pouvez-vous,
  peux-tu, pourrais-tu, podría, podrías, puedes, potresti, potrebbe, kun je, kunt u, zou je, pode me, poderia
request: >-
  let me know, let us know, let me have, get back to me, get back to us, does anyone, does anybody, can we, could we,
  shall we, please, pls, plz, kindly, we need your, need a decision, need an answer, need a reply, need confirmation, from you by,
  i would appreciate, i'd appreciate, we would appreciate, we'd appreciate, be appreciated, be much appreciated,
  be greatly appreciated, help is appreciated, help appreciated, help is greatly appreciated, would be grateful,
  i'd be grateful, i'd be glad of, be great if you, be helpful if you, be good if you, be nice if you, if someone could,
  if somebody could, if anyone has, if anyone knows, if anyone can, if you could, i was wondering, i am wondering,
  i'm wondering, i wonder if you, i wonder if anyone, i'd like to know, i would like to know, like to hear, love to hear,
  interested in hearing, interested to hear, your thoughts, any thoughts, any comments, any ideas, any suggestions,
  any objections, any update, any news on, any takers, comments welcome, comments are welcome, feedback welcome,
  feedback is welcome, suggestions welcome, suggestions are welcome, comments appreciated, what do you think,
  what you think, give me a call, drop me a, rsvp, awaiting your, await your, waiting for your, still waiting,
  haven't received, have not received, not yet received, haven't heard back, have not heard back, following up on my,
  forward to your reply, forward to your response, forward to your comments, forward to your feedback,
  i'd like to ask, i would like to ask, i would like to request, i'd like to request, i would like to book,
  i'd like to book, i would like to order, i'd like to order, i would like to cancel, i want to cancel,
  i'd like to invite you, i would like to invite you, need to know, any volunteers, for volunteers, need volunteers,
  volunteers needed, a volunteer to, my question is, i have a question, i would be interested to know,
  i am looking for, i'm looking for, appreciate any, appreciate it if, thanks in advance, thank you in advance,
  your feedback on, your input on, get your view, get your opinion, get your input, like your, welcome your, welcome any,
  welcome comments, speak up, if nobody objects, if no one objects, unless anyone objects, need someone, needs your, requires your, your approval is, for your approval,
  for your review, for your signature, you need to send, should send, should contact me, should reply, keep me posted,
  keep me informed, i ask that, i request, you are requested, are asked to, works for you, work for you, suits you,
  ok with you, okay with you,
  bitte, bitten um, bitten sie, bescheid, ich bräuchte, ich benötige, wir benötigen, um rückmeldung, ihre rückmeldung,
  merci de me, merci de nous, merci de bien, merci de confirmer, merci d'avance, s'il vous plaît, s'il te plaît, svp,
  dites-moi, dis-moi, tenez-moi, besoin de votre, j'aurais besoin, attente de votre, veuillez,
  por favor, avísame, avíseme, dime si, necesito, espera de su, agradecería, per favore, per cortesia, fammi sapere,
  mi faccia sapere, fatemi sapere, laat me weten, laat het me weten, graag hoor ik, hoor graag, alstublieft, aguardo,
  proszę o, пожалуйста, прошу, 请问, 请回复, 请确认, 请告知, 麻烦, 能否, ますか, でしょうか, ご返信, ご回答, ご確認ください
# The first words of a question that has no question mark.
question_opening: >-
  do you, did you, are you, have you, is there, are there, is it possible, would it be, should i, should we, can i,
  could i, may i, do we, has anyone, is anyone, anyone know, anybody know, how about, what about, how do i, how do we,
  how would, how can, what is your, when can, when will, where can, any chance, wondering if, wondering whether
request_opening: >-
  send, shout if, holler, yell if, reply to, reply by, reply with, reply if, respond, confirm, advise, sign and, take a look,
  have a look, remember to, don't forget to, make sure you, be sure to
# An imperative: one of these verbs, and then its object.
order: >-
  resend, forward, email, mail, call, ring, phone, contact, tell, give, confirm, approve, sign, review, check,
  proofread, fill in, fill out, complete, submit, return, pick, bring
object: me, us, the, this, these, it, them, your, my, whether, if
softener: so, and, but, also, just, then, or, otherwise

# Words that have the form of a request, and ask for nothing.
courtesy: >-
  please find, please see, please note, please ignore, please disregard, please accept, please excuse, please forgive,
  please enjoy, please visit, please click, please do not, please don't, please be aware, please be advised,
  please be informed, please consider the environment, please keep this, please retain, please welcome, please refer,
  please join me in, please pardon, please bear with, kindly find, kindly note, bitte beachten, bitte entschuldigen,
  veuillez trouver, veuillez agréer, veuillez noter, veuillez recevoir, veuillez excuser
thanks: thanks for, thank you for, thanks again for, thanks a lot for, thank you very much for, danke für, merci pour
pleasantry: how are you, how's it going, how have you been, how are things, wie geht's, wie geht es, ça va, qué tal
offer: >-
  feel free, hesitate, any questions, further questions, have questions, other questions, anything else, need anything,
  further help, further assistance, if you need more, if you need further, if i can help, bei fragen, rückfragen,
  n'hésitez pas, n'hésite pas, no dude, no dudes, alguna duda, non esiti, bij vragen
small_print: >-
  intended recipient, this in error, message in error, mail in error, email in error, communication in error,
  notify the sender, to unsubscribe, do you yahoo
legal_footer: intended recipient, notify the sender, the addressee, legally privileged
rhetorical: who knew, who knows, who cares, guess what, so what, isn't it, wasn't it, what could go wrong, go figure
own_answer: because, the answer is, simple, it means, the reason is, turns out, it turns out, of course not
sign_off: >-
  regards, best regards, kind regards, warm regards, best wishes, sincerely, yours sincerely, yours faithfully,
  mit freundlichen grüßen, viele grüße, cordialement, atentamente, cordiali saluti, met vriendelijke groet
no_reply_needed: >-
  no need to answer, nothing for you to do,
  no reply needed, no reply is needed, no need to reply, no need to respond, no response needed, no response required,
  no action needed, no action required, no action is needed, no action is required, do not reply to this,
  don't reply to this, keine antwort nötig
urgent: >-
  urgent, urgently, asap, as soon as possible, immediately, emergency, right away, time-sensitive, is down, outage,
  action required, final notice, overdue, payment failed, dringend, sofort, urgente
not_urgent: not urgent, no rush, no hurry, nothing urgent, isn't urgent, nicht dringend
greeting: hi, hello, hey, dear, good morning, good afternoon, greetings, hallo, liebe, lieber, sehr geehrte, bonjour, hola
small_talk: hope you, hope this, hope all, how are you, view in browser, in your browser, view online, forwarded message
bulk: unsubscribe, opt out, opt-out, to be removed, email preferences, abbestellen, désabonner, désinscrire, darse de baja
catch_all: other, others, misc, miscellaneous, general, rest, sonstiges, divers, otros
spam_category: spam, junk

due: >-
  by, before, until, till, no later than, not later than, due, deadline, expires, expire, closes, payable, bis,
  spätestens, fällig, frist, avant, d'ici, au plus tard, antes del, antes de, hasta, entro, uiterlijk
filler: >-
  is, on, the, date, of, at, this, coming, noon, midday, midnight, am, zum, den, diesen, le, el, il, op
within: within, in the next, innerhalb von, binnen, sous, dentro de
today: today, tonight, eod, cob, end of day, end of the day, end of business, close of business, heute, aujourd'hui, hoy
tomorrow: tomorrow, morgen, demain, mañana, domani
end_of_week: end of week, end of the week, end of this week, eow, the weekend, ende der woche
end_of_next_week: end of next week, ende nächster woche
end_of_month: end of month, end of the month, end of this month, month end, monatsende, ende des monats
next: next, nächsten, nächste
no_deadline: >-
  out of the office, out of office, on holiday, on vacation, on leave, away until, will arrive, should arrive,
  will be delivered, estimated delivery, i will, i'll, we will, we'll, im urlaub
