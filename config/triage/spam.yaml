# Spam scoring. Points add up; see docs/triage.md for the thresholds.

# The signals of spam_signals.py, each with its points and the reason shown to the user.
signs:
  filter_says_spam: [5, a spam filter marked it]
  authentication_failed: [2.5, it failed its sender's authentication]
  spf_failed: [1, it came from a server that its sender does not use]
  borrowed_name: [2.5, its sender's name and address do not match]
  forged_provider: [1.5, it did not pass through its sender's mail provider]
  diverted_replies: [1, replies go to another free mailbox]
  made_up_sender: [1, its sender's address looks made up]
  odd_message_id: [1, its Message-ID is not its sender's]
  nameless_sender: [0.4, its sender gives no name]
  nameless_server: [0.7, it came from a server without a name]
  calls_you_by_address: [0.8, it calls you by your address]
  large_sums: [0.6, it talks of large sums]
  odd_date: [1.5, its date is false]
  hidden_recipients: [1, it is addressed to nobody or to a harvested list]
  false_reply: [0.8, it poses as a reply]
  coded_subject: [2, its subject carries a tracking code or an advertising label]
  loud_subject: [1, its subject shouts]
  loud_text: [1, its text shouts]
  claims_priority: [0.7, it claims top priority]
  html_only: [0.7, it has no plain text]
  odd_links: [1.5, its links hide where they lead]
  throwaway_links: [1, its links are shortened or lead to free hosting]
  removal_link: [1, it offers to remove you from a list that you did not join]
  prefilled_link: [1.5, its link fills your address into a form]
  only_a_link: [1, it is little more than a link]
  free_call: [0.7, it wants you to call a free number]
  poses_as_you: [0.7, it claims to come from its own recipient]
  forged_mailer: [1, it imitates a mail program]
  needless_encoding: [1, its text is encoded for no reason]
  disguised_words: [2, its words are disguised]
  risky_attachment: [3, it carries a program]
  free_mailbox_in_bulk: [1.5, it is bulk mail from a free mailbox]
  authenticated: [-1, its sender is authenticated]
  easy_to_leave: [-1, one click ends its subscription]
  own_servers: [-1, it came from its sender's own servers]
  own_links: [-1, its links lead to its sender]
  in_thread: [-2, it answers another mail]
  quotes: [-1.5, it quotes another mail]
  from_list: [-0.4, it came through a list]
  signed: [-1.5, it is signed]
  answered: [-6, you have written in its thread]

# Each phrase that is found counts once, up to `most` points for its group.
phrases:
  fraud:
    points: 1.5
    most: 4.5
    words: >-
      next of kin, million dollars, million united states, foreign account, foreign partner,
      strictly confidential, utmost confidentiality, business proposal, late husband, late father, barrister,
      transfer of funds, transfer the sum, unclaimed, you have won, you've won, lottery, claim your prize,
      claim your reward, winning notification, you have been selected, you've been selected, dear friend,
      dear beloved, dear beneficiary, dear winner, western union, atm card, consignment box, verify your account,
      account will be suspended, account has been suspended, account has been limited, account will be closed,
      account has been locked, confirm your identity, validate your account, mailbox is full, mailbox quota,
      keep your password, keep same password, keep current password, update your payment, update your billing,
      avoid suspension, avoid deactivation, redelivery fee, customs fee, bitcoin wallet, bitcoin address, btc wallet,
      your webcam, i recorded you, hacked your, gift cards, seed phrase, recovery phrase, connect your wallet,
      you have been chosen, you've been chosen, specially selected, you are our winner, dearest one, over-invoiced,
      suspense account, dormant account, 100% risk free, your share will,
      god fearing, inheritance fund, compensation fund, in bitcoin, installed a trojan, a video of you,
      same password, lose access to your, messages pending, pending messages, your cell number,
      your whatsapp number, has been auto-renewed, schedule a new delivery, pay only shipping, do you need a loan,
      sie haben gewonnen, sie wurden ausgewählt, konto wurde gesperrt, konto gesperrt, konto wurde eingeschränkt,
      bestätigen sie ihre daten, daten bestätigen, erbschaft, vous avez gagné, compte a été suspendu, compte sera suspendu,
      ma fortune, faire don, phase terminale, ha ganado, has ganado, ha sido seleccionado, su premio, lotería,
      cuenta ha sido suspendida, cuenta será bloqueada, sus datos bancarios, você ganhou, conta foi bloqueada,
      atualizar seus dados, hai vinto, conto è stato bloccato, u heeft gewonnen, вы выиграли, 中奖, 账户异常,
      当選しました, アカウントが停止, 利用を制限
  wares:
    points: 1.3
    most: 3.9
    words: >-
      viagra, cialis, penis, erection, erectile, enlargement, no prescription, online pharmacy, herbal, hgh,
      growth hormone, lose weight, weight loss, burn fat, anti-aging, porn, xxx, horny, sluts, hardcore, hot singles,
      hot girls, adult site, casino, free spins, replica watches, refinance, mortgage rates, lowest rates,
      bad credit, debt consolidation, out of debt, credit repair, pre-approved, term life, free quote,
      make money, earn money, extra income, work from home, work at home, home based business, be your own boss,
      financial freedom, financial independence, get rich, mlm, multi-level, residual income, passive income,
      business opportunity, guaranteed returns, double your, penny stock, stock alert, bulk email, bulk e-mail,
      email addresses on, million email, million e-mail, targeted email, email marketing, search engine submission,
      first page of google, seo services, contact us on whatsapp, trading bot, guest post, toner cartridges, inkjet cartridges, university diploma,
      descrambler, government grants, extended warranty, belly fat, weird trick, miracle cure, no doctor visit, adults only,
      adults over 18, my cam, live cams, lenders compete, any credit, no collateral, instant approval, payday loan,
      otcbb, forward-looking statements, stock pick, investor alert, verified addresses, fresh addresses,
      verified contacts, sales leads, mailing software, perfectly legal, downline, network marketing, money making,
      money-making, earn up to, earn $, per day for, six figure, part time income, on telegram, ranking on google,
      through your website and, professional manufacturer, competitive price, esteemed company, tax free cigarettes,
      below retail, off retail, merchant account, pheromone, ohne schufa, sofortkredit, rezeptfrei, geld verdienen,
      sans ordonnance, gagner de l'argent, gane dinero, ganar dinero, sin receta, ganhe dinheiro, renda extra,
      заработок, без вложений, рассылки, казино, 代开, 加微信, 点数低, 博彩, 群发, 出会い, 出会え, 完全無料, 人妻, 副業, 대출, 성인
  excuses:
    points: 1.5
    most: 3
    words: >-
      this is not spam, not unsolicited, never sent unsolicited, cannot be considered spam, to be removed,
      wish to be removed, like to be removed, remove in the subject, remove me, with remove, the word remove,
      removal instructions, removal requests, remove yourself, future mailings, further mailings, future offers,
      one time mailing, one-time mailing, marketing partners, affiliate partners, opt-in, opted in, opt-out,
      received this in error, apologize for any inconvenience, this is an advertisement, stop these mailings, taken off our, be excluded from,
      remove your name, no further emails, anti-spam policy,
      not a spam, this is a solicitation, bill s.1618, one of our partners, one of our affiliates, reply stop, reply with stop,
      수신거부
  pressure:
    points: 0.4
    most: 2
    words: >-
      click here, click below, act now, order now, order today, call now, apply now, limited time, risk free,
      risk-free, no obligation, no cost, 100%, guaranteed, money back, absolutely free, totally free, free info,
      no credit check, no experience, once in a lifetime, don't delete, amazing, incredible, secret, cash,
      congratulations, dear sir, dear homeowner, dear user, kindly, toll free, lowest price, save up to,
      thousands of dollars, fill out, as seen on, what are you waiting, urgent, within 24 hours, $$$,
      within 48 hours, dear customer, expires today, order online, order form, lowest prices, no fees,
      free sample, free samples, for only $,
      the sum of, not a scam, discreet, discreetly, hier klicken, sehr geehrter kunde, cliquez ici, cher client,
      haga clic, felicidades, clique aqui, prezado cliente, 今すぐ, 优惠
  subscribed:
    points: -0.7
    most: 2.1
    words: >-
      newsletter, you subscribed, you are subscribed, currently subscribed, your subscription, manage your,
      email preferences, in this issue, all rights reserved, privacy policy, full story, read more, editor,
      archives, headlines

free_mailboxes: >-
  gmail, googlemail, yahoo, ymail, hotmail, outlook, live, msn, aol, icloud, gmx, yandex, proton, protonmail, mail,
  email, zoho, lycos, excite, netscape, juno, caramail, eudoramail, bigfoot, usa, web, libero, naver, qq, 163, 126, sina, rediffmail
# Providers that name themselves in the Received lines of what they send.
providers:
  gmail: google|gmail
  yahoo: yahoo
  hotmail: hotmail|outlook|msn
  outlook: hotmail|outlook
  msn: hotmail|outlook|msn
  aol: aol|yahoo
  excite: excite
  lycos: lycos|mailcity
  juno: juno|untd
throwaway_hosts: >-
  bit.ly, tinyurl.com, is.gd, cutt.ly, rb.gy, t.ly, ipfs.io, dweb.link, web.app, firebaseapp.com, pages.dev, workers.dev,
  r2.dev, storage.googleapis.com, weebly.com, duckdns.org, geocities.com, angelfire.com, tripod.com, xyz, top, click,
  icu, buzz, cfd, sbs, tk, ml
imitated: >-
  paypal, amazon, apple, microsoft, netflix, dhl, fedex, usps, ups, docusign, facebook, instagram, coinbase,
  metamask, wells fargo, hsbc, barclays, sparkasse, mcafee, norton, irs, hmrc, ebay, linkedin, dropbox, geek squad, binance, bank of america

examples:
  - I am a bank official, and need your help to transfer millions of dollars left by a dead customer. You keep a share.
  - I am the widow of a former minister, and seek a trustworthy foreign partner for a confidential transaction.
  - Congratulations, your address has won the international lottery. Contact our agent to claim the prize.
  - I am dying and wish to donate my fortune to you for charity.
  - Your account has been suspended. Verify your identity at once or it will be closed for good.
  - Your mailbox is full and your password expires today. Log in here to keep it.
  - Your package is on hold. Pay a small fee to have it delivered again.
  - I have hacked your device and filmed you. Pay in bitcoin or I send the video to your contacts.
  - Are you at your desk? I need you to buy gift cards urgently, and keep it between us.
  - Your antivirus has been renewed for $399. Call this number now to cancel the charge.
  - You have been chosen for a free gift card. Claim your reward before it runs out.
  - Make thousands of dollars a week from home. No experience needed, be your own boss.
  - This proven money-making system really works. Send five dollars to each name and get rich.
  - Join the fastest growing network marketing opportunity and earn income for life.
  - Turn $250 into a fortune with automatic crypto trading. Profits guaranteed.
  - This undervalued stock is about to explode. Investors, buy now for huge gains.
  - Mortgage rates are at their lowest. Refinance now, get a free quote from competing lenders.
  - Get out of debt fast, and cut your payments in half. Bad credit is no problem.
  - You are approved for a loan or credit card, with no credit check.
  - Save up to 70% on life insurance. Fill in the form for a free, no obligation quote.
  - Insurance agents, earn top commissions on our annuities. Call today for details.
  - Free government grants that you never repay. Order the guide today.
  - Protect your car with an extended warranty at wholesale prices.
  - Buy Viagra and other pills online, cheap and discreet, without a prescription.
  - Add inches and last longer in bed with our all natural formula.
  - Lose weight while you sleep, with no diet or exercise. Try a free bottle.
  - Reverse ageing, remove wrinkles and build muscle with this miracle supplement.
  - Hot young girls live on webcam. Free access to explicit adult videos and pictures.
  - Lonely singles in your area want to meet you tonight. See my private photos.
  - Play at our online casino and get a free bonus. Win real cash.
  - Advertise to millions by bulk email. Fresh targeted addresses and mailing software on CD.
  - We can put your website at the top of the search engines and bring you more traffic.
  - I came across your website, and offer cheap web design, app development and lead lists.
  - Accept credit cards with a merchant account. No setup fee, everyone is approved.
  - We are a manufacturer and exporter, and hope to establish business relations with your esteemed company.
  - Printer ink and toner cartridges at up to 80% off retail.
  - Top software at a fraction of the price. Protect your computer from viruses, order now.
  - Copy any DVD, and get cable and satellite channels free.
  - Replica watches, designer bags, cheap cigarettes and sunglasses at unbeatable prices.
  - Get a university degree without exams or study. Call now.
  - Find out anything about anyone. Spy on people with this secret software.
  - You have won a free holiday or cruise. Register now to collect it.
  - Unlimited long distance calls at a low flat rate, and a free mobile phone.
  - Register the new domain names now, before someone else takes yours.
  - Learn the secrets of making a fortune in real estate and online auctions, with a free book.
  - This amazing gadget is the hottest gift of the year. Supplies are limited, order today.
  - To be removed from our list, reply with remove. You opted in through one of our partners.
  - Sie haben gewonnen! Sofortkredit ohne Schufa, jetzt hier klicken.
  - Gane dinero desde su casa. Oferta única, haga clic aquí.
  - I checked your website and found errors that hurt its ranking. May I send you a report and our prices?
  - Part-time remote job, paid daily for simple tasks. Contact our recruiter on WhatsApp or Telegram.
  - Would you like a verified contact list of decision makers or trade show attendees?
  - We give loans to anyone at a low rate. Reply with your name, the amount and your country.
  - I am a lonely woman looking for a serious man. I liked your profile, write to me for photos.
  - Somebody has shared a secure document or voice message. Sign in with your email password to open it.
  - Are you available? I am in a meeting and need a quick favour. Send me your mobile number.
  - Officials have set aside millions from an inflated contract, and need a foreign account to receive the money.
  - My father was killed and left a box of money with a security firm. Help me to move it and invest it.
  - Cheap generic medication and painkillers, delivered overnight from our pharmacy.
  - Your funds or crypto balance are waiting. Log in and withdraw them before they are forfeited.
  - Final notice, your domain or listing expires. Pay now to stay visible.
  - Ihr Konto wurde gesperrt. Bestätigen Sie sofort Ihre Daten über diesen Link.
  - Vous avez gagné ! Cliquez ici pour réclamer votre prix et confirmer vos coordonnées bancaires.

# Good mail that resembles spam, in addition to the examples in kinds.yaml.
near_misses:
  - Police warn of a wave of fraud by mail, after a pensioner lost her savings. A man was arrested.
  - A couple has won the national lottery jackpot, the newspaper reports.
  - "Our personal finance column: what falling interest rates mean for savers, borrowers and pensions."
  - A new study questions whether diets and supplements work, researchers say.
  - I keep getting these junk messages, and wrote a filter rule that catches most of them.
  - A worm is spreading through attachments. The vendor has published an advisory and a patch.
  - Following our meeting, the bank has sent the mortgage papers for you to sign.
  - Congratulations on the new job! We must celebrate.
  - Danke für die Nachricht. Wir sehen uns am Dienstag, ich bringe die Unterlagen mit.
  - Merci pour votre message. Je vous envoie le compte rendu de la réunion demain.
  - Gracias por su mensaje. Le envío el informe y nos vemos el martes en la oficina.
