# Words of a notice that a vendor's bank details have changed.
details: >-
  bank details, banking details, bank account, bank accounts, bank account details, bank account number, bank information,
  banking information, bank info, our account details, our account number, our payment details, our bank, remittance details,
  remittance information, remittance instructions, wire instructions, wiring instructions, ach details, ach instructions,
  sort code, routing number, bsb, iban, bankverbindung, bankverbindungen, bankdaten, kontoverbindung, kontodaten,
  bankkonto, coordonnées bancaires, compte bancaire, rib, domiciliation bancaire, bankgegevens, bankrekening,
  rekeningnummer, bankrekeningnummer, datos bancarios, cuenta bancaria, número de cuenta, coordinate bancarie,
  dati bancari, conto corrente, conto bancario, dados bancários, conta bancária, nib, bankuppgifter, bankgiro,
  bankgironummer, bankoplysninger, kontonummer, tilinumero, pankkiyhteys, numer konta, numeru konta, numer rachunku,
  numeru rachunku, rachunku bankowego, číslo účtu, čísla účtu, bankovní spojení, bankszámlaszám, cont bancar, реквизиты
# Right before the details.
new: >-
  new, updated, revised, amended, different, neue, neuen, neues, neuer, geänderte, geänderten, nouveau, nouvel, nouvelle,
  nouvelles, nieuw, nieuwe, gewijzigde, nuevo, nueva, nuevos, nuovo, nuova, nuove, nuovi, novo, nova, novos, nytt, nya, nye,
  uusi, nowy, nové, új, noul, новые
changed: >-
  changed, changing, has been updated, have been updated, have updated, change of, change in, change to, change our,
  will change, are new, is new, geändert, ändert, ändern, änderung, changé, changées, changent, changement, modifié,
  modifiées, modification, gewijzigd, wijziging, wijzigt, veranderd, cambiado, cambio de, cambio en, cambiaron,
  actualizado, modificado, cambiato, cambiate, cambiati, variato, variate, variazione, modifica, modificato, modificate,
  alterado, alterados, alterada, alteração, alterámos, mudou, mudaram, mudança, ändrat, ändrats, ændret, endret, muuttunut,
  zmiana, zmianie, změna, megváltozott, изменились
# These need no other word.
notice: >-
  our new account, to the new account, into the new account, our new bank, changed banks, changed bank, switched
  banks, moved banks, our old account, unser neues konto, das neue konto, bank gewechselt, notre nouveau compte,
  changé de banque, changement de banque, onze nieuwe rekening, nuestra nueva cuenta, cambiado de banco, nostro nuovo
  conto, cambiato banca, nossa nova conta, mudámos de banco, moved our banking, moved our account, we now bank with,
  now banking with, our previous account, our former account, old account is closed, unser bisheriges konto, unser
  altes konto, notre ancien compte, onze oude rekening, oude rekeningnummer, cuenta anterior, nuestra antigua cuenta,
  vecchio conto, conta antiga
# With these, a "not" is part of the notice.
obsolete: >-
  do not use our old, don't use our old, no longer use our, do not pay into our old, do not pay to our old,
  nicht mehr auf unser, ne plus utiliser, niet meer gebruiken
# In the same clause, these make it a warning or a denial.
denial: >-
  never, not, no change, no changes, won't, haven't, hasn't, don't, if, should, any, unless, whenever, nie, niemals, nicht,
  keine, falls, wenn, sollte, sollten, jamais, pas, aucun, aucune, si, tout, toute, en cas, nooit, niet, geen, indien,
  als, nunca, jamás, no ha, no han, no hemos, ningún, cualquier, en caso, mai, non, nessuna, qualsiasi, eventuali,
  in caso, não, qualquer, caso, aldrig, aldri, nigdy, nikdy
# Earlier in the sentence, these make it a warning.
warning: >-
  never, you receive, you get, you are told, you are notified, claiming, purporting, pretending, beware, be wary,
  fraudsters, scammers, criminals, niemals, sollten sie, falls sie, wenn sie, betrüger, angeblich, angebliche, jamais,
  vous recevez, méfiez-vous, fraudeurs, nooit, ontvangt, oplichters, nunca, recibe, desconfíe, ricevete, diffidate,
  receber, desconfie
joint: and, so, but, und, daher, et, donc, por favor, please, bitte, merci, veuillez
