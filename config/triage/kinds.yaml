# Kinds of good mail. A user's category takes the cues and examples of the kind whose `names` it goes by.
# The examples also serve as the non-spam side of the spam classifier.
work:
  names: work, business, job, colleague, team, project, office, internal, client, action, arbeit, travail, trabajo
  cues: agenda, minutes, draft, proposal, deadline, roadmap, milestone, budget, slides, spec, review, contract, colleagues
  examples:
    - Here is the revised draft of the report. Please send me your comments before we circulate it.
    - "Status update: the release slipped by a week because testing found two problems."
    - I disagree with the second point of the proposal, and suggest that we change the wording.
    - Minutes of yesterday's call, with the action items and who owns them.
    - Can you check the budget figures for next quarter and approve the purchase?
    - The client has signed the contract, so we can start the project on Monday.
    - Thanks for the feedback. I have updated the document and merged your changes.
    - The working group should decide this issue before the next version of the specification.
    - I will be out of the office next week, and my colleague covers for me.
    - I would like to apply for the open position. My CV is attached.
    - We would like a quote for forty units, delivered to our warehouse in May.
    - Anbei der überarbeitete Entwurf, bitte gib mir bis Freitag Rückmeldung.
personal:
  names: personal, private, family, friend, home, privat, personnel
  cues: mum, mom, dad, grandma, birthday, dinner, weekend, wedding, kids, love you, hugs, holiday photos, barbecue
  examples:
    - Are you free for dinner on Saturday? It has been ages, and the kids would love to see you.
    - Happy birthday! Hope you have a lovely day. Love from all of us.
    - Here are the photos from our holiday. The weather was wonderful.
    - Mum is out of hospital and feeling much better. Give her a ring when you can.
    - Ha, that is hilarious. I saw the film last night and thought of you.
    - We are moving house next month, and having a party to say goodbye.
    - The school trip is on Thursday, so she needs a packed lunch.
    - Sorry for not writing sooner, life has been busy. How are you doing?
meetings:
  names: meeting, calendar, event, invitation, scheduling, appointment, termin
  cues: invitation, meeting, a call, short call, quick call, we meet, appointment, reschedule, calendar, teleconference, rsvp, your availability, termin, réunion
  examples:
    - Could we meet on Tuesday afternoon, or would Wednesday suit you better?
    - "Invitation: weekly planning, Monday 10:00 to 10:30, with a link to join the video call."
    - The meeting has been moved to room 4 and starts an hour later.
    - A reminder of your appointment tomorrow at 9:15.
    - Registration for the workshop is open. The programme and directions to the venue are below.
billing:
  names: billing, bill, invoice, receipt, finance, financial, payment, accounting, money, bank, expense, transactional, rechnung, facture
  cues: >-
    invoice, receipt, your bill, amount due, payment received, payment failed, overdue, statement is, direct debit,
    credit note, rechnung, quittung, facture, factura, fattura, factuur
  examples:
    - Please find attached invoice 1042 for March, payable within 30 days.
    - Your receipt. We have charged your card for this month's subscription.
    - Your monthly bank statement is ready to view.
    - "Payment reminder: our records show that the invoice is overdue."
    - We received your payment, thank you. Your plan renews next year.
    - Ihre Rechnung finden Sie im Anhang. Der Betrag wird abgebucht.
orders:
  names: order, shopping, shipping, delivery, deliveries, purchase, travel, booking, transactional, bestellung
  cues: >-
    your order, has shipped, tracking number, out for delivery, order number, booking confirmation, itinerary,
    boarding pass, your reservation, ihre bestellung, votre commande
  examples:
    - Thank you for your order. We will tell you when it has been dispatched.
    - Your parcel is on its way and arrives on Thursday. Here is the tracking number.
    - "Your booking is confirmed: two nights, check-in from 3 pm."
    - Your flight itinerary and e-ticket. Online check-in opens a day before departure.
    - We have received your return and issued a refund.
support:
  names: support, help, helpdesk, customer, complaint, ticket, question, inquiry, inquiries, enquiry, enquiries, bug
  cues: not working, doesn't work, does not work, error message, can't log in, cannot log in, refund, complaint, broken
  examples:
    - I cannot log in to my account since yesterday, and get an error message. Can you help?
    - The item that I bought from you arrived damaged. I would like a replacement or a refund.
    - How do I export my data? I could not find it in your documentation.
    - I am unhappy with the service and want to cancel my subscription.
    - We have looked into your ticket, and the fault should now be fixed.
notifications:
  names: notification, alert, automated, automatic, system, update, security, social, bounce, transactional, fyi
  cues: >-
    verification code, password reset, reset your password, new sign-in, do not reply, automatically generated,
    automated message, build failed, pull request, mentioned you, cron
  examples:
    - Your verification code is 482913. It expires in ten minutes.
    - We noticed a new sign-in to your account. If this was you, there is nothing to do.
    - Someone asked to reset your password. If it was not you, ignore this message.
    - The build failed on the main branch. See the log for details.
    - A colleague commented on your pull request and mentioned you.
    - "Alert: disk usage on the server is above 90 percent. The nightly backup has finished."
    - "Delivery has failed: the recipient's address was not found."
    - "Automatic reply: I am away until Monday with limited access to mail."
    - We are updating our terms of service and privacy policy.
    - You have a new connection request and three unread messages.
    - Welcome! Please confirm your address to finish signing up.
newsletters:
  names: newsletter, news, digest, subscription, reading, bulk, update
  cues: newsletter, in this issue, this week's, top stories, read more, full story, headlines, digest, editor, daily, weekly
  examples:
    - "In this issue: the week's top stories, analysis and a letter from the editor."
    - "Today's technology headlines: a chip maker's earnings, a security flaw, and a new phone reviewed."
    - Our monthly newsletter, with news from the community and upcoming events.
    - "Markets closed lower today as investors weighed the central bank's decision. Our columnist explains."
    - "Tips and downloads of the week: tutorials, tools and how-to articles for developers and administrators."
    - The government announced new legislation on Tuesday, according to officials, drawing criticism.
    - Scientists have published a study that changes what we know about the brain.
    - "What's new in our product this month: release notes and a case study."
    - Your daily cartoon, word of the day, recipe and weather forecast.
    - "Reviews of new music, films, books and games, and the weekend's sport results."
    - "Our editors tested the latest laptops, cameras and gadgets. Compare the ratings and prices."
lists:
  names: list, mailing, forum, discussion, group, community
  cues: mailing list, listinfo, does anyone, has anyone, patch
  examples:
    - Has anyone got this driver to compile with the new kernel? I get the following error.
    - This patch fixes the crash in the parser. I have committed it to the repository.
    - Try changing that setting in the configuration file and restarting the daemon. It works for me.
    - I think that you are missing the point. The argument about politics and economics does not hold.
    - Version 2.1 is released, with bug fixes. The packages are on the download server.
    - An interesting article that I came across, about privacy, copyright and the internet.
    - My mail filter gives false positives, so I changed the rule and its score.
    - Which distribution, editor or hardware would people recommend for an old laptop?
promotions:
  names: promotion, promo, marketing, offer, deal, advertising, ads, sale, bulk, werbung
  cues: "% off, sale, discount, coupon, promo code, shop now, free shipping, new arrivals, special offer, rabatt"
  examples:
    - Our spring sale starts today, with 20% off for members. Shop the new collection.
    - Thanks for being a customer. Here are this week's deals and recommendations for you.
    - Fare sale for frequent flyers. Book by Sunday and earn double miles.
    - Join our webinar to see the new features, and upgrade your plan.
    - How did we do? Tell us about your recent purchase in a short survey.
    - Your donation keeps our work going. Please support this year's appeal.
