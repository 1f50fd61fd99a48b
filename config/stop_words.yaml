# Words that a search leaves out of a question. The lists are used together, so none holds a word that
# means something in another of the languages, such as "war", "die", "car" or "son".
en: >-
  a about all also am an and any anyone anything are as at be been being both but by can could d did do does
  doing each for from had has have having he her here hers him his how i if in into is it its just ll m many me
  much must my no nor not of on or our ours please re s shall she should so some such t tell than that the their
  theirs them then there these they this those to too us ve very was we were what when where whether which while
  who whom whose why will with would you your yours
de: >-
  aber als auch auf aus bei das dass dem den der des ein eine einem einen einer eines es für gibt haben ich im
  ist mit nach nicht oder sich sie sind und viel viele vom von wann warum welche welcher welches wer werden wie
  wir wird wo wurde zu zum zur
fr: >-
  au aux avec ce ces cette combien dans de du elle en est et il ils je l la le les nous où pourquoi qu quand que
  quel quelle quelles quels qui quoi sont sur un une vous
es: >-
  al cómo cuál cuáles cuándo cuánto cuántos del dónde el fue las lo los para por qué quién se una y
it: >-
  che chi cosa degli della di gli nel perché quale quali quando quanto sono
nl: >-
  een het hoe hoeveel niet op voor waar waarom wanneer wat welke zijn
pt: >-
  da dos em foi não onde os quais qual quem um uma
