# Features that can only count for a mention, or only against it. With few real documents, a fit would
# otherwise give some of them the sign of whatever they happen to occur with.
vendor:
  for: [address, address_next, address_near, contact, tax_id, registration, legal_form, only_legal_form, sender_line,
    is_domain, like_domain, word_in_domain, first_word_repeated, tallest, customer_known, copyright, first_with_address,
    first_of_two_addresses, imprint, has trade,
    cut labelled, cut lead_in, cut operator, cut payee, cut continued]
  against: [under_title, other_labelled, bare_address, company_in_header, second_address, after_header, later_page, misread, labels, title, stamp, processor, sentence, symbols, beside_money,
    bank_line, under_person, under_address, under_sender_line, half, has bank, has street, has never, has person,
    has customer, has heading, cut unlikely, confidence<0.75, letters<4]
invoice_number:
  for: [label invoice, label credit, label document, label bare, says_number, spelled_out, best_label, only_labelled, typed_label, repeated, in_title, beside_title,
    near_title, bare_near_title, by_date, prefix]
  against: [label order, label other, also_other, corrected, address, in_address, phone, prose, beside_money, later_page,
    far_from_label, blurred]
issue_date:
  for: [label issue, label document, label date, best_label, only_best_label, due_follows, by_number, first, days printed<2]
  against: [label due, label other, label period, label stamp, label cited, prose, later_page, compact, strange_label,
    strange_date_label, beside_money, far_from_others, blurred]
total:
  for: [summed, taxed, listed, column, row_sum, tendered, paid, labelled_twice, only_total, only_amount, first_page,
    adjusted, plain_total, says_amount, label grand, label total, label due, also grand, also total, also due, witnesses>=2]
  against: [other_tendered, subtotal, added_to, unexplained, change_given, under_net, under_tax, shared_label, sentence, zero, later_total,
    larger_total, one_digit_off, blurred]
