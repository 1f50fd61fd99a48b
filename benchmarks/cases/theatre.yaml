# A held-out set: do not read it while tuning prompts or search. The cases are invented and model-labelled.
# An answer is right if any `accept` pattern is found in it, whatever the case. `reject` patterns are the
# distractors' values; a right answer may mention one too. With `accept: []` the documents hold no answer.
documents:
  hire-charges-2026.txt: |
    THE MALTHOUSE THEATRE, WENDLECOMBE: HIRE CHARGES FROM 1 JANUARY 2026

    Auditorium (138 seats), with both dressing rooms and the foyer. Monday to Thursday evening, 5 pm to
    11 pm: £235. Friday or Saturday evening: £315. Sunday, noon to 10 pm: £280. A whole week, from the Sunday
    get-in to the Saturday get-out, is £1,390.

    The Kiln Room (rehearsals, classes and meetings, 35 people at most): £16.50 an hour, two hours minimum.
    Foyer alone, daytime only: £12 an hour.

    Extras. Our technician is £21 an hour and must be present if you use anything beyond the working lights.
    Projector and screen, £30 a day. If we sell your tickets we keep 8% of the takings. The bar is run by our
    own volunteers and its income stays with the theatre.

    Schools and registered charities in the parish have a fifth off room charges, but not off extras. We are
    not registered for VAT, so there is nothing to add. A date is pencilled in for a fortnight and is yours
    only when we have the signed form and a quarter of the fee.
  hire-charges-2025.txt: |
    THE MALTHOUSE THEATRE, WENDLECOMBE: HIRE CHARGES FROM 1 JANUARY 2025

    The trustees held prices for three years, but with heating costing what it does we have had to put them
    up. Bookings confirmed before Christmas will be honoured at the old rates.

    Auditorium (138 seats), with both dressing rooms and the foyer. Monday to Thursday evening, 5 pm to
    11 pm: £215. Friday or Saturday evening: £290. Sunday, noon to 10 pm: £255. Whole week: £1,275.

    The Kiln Room: £15 an hour, two hours minimum. Foyer alone, daytime only: £11 an hour. Technician: £19 an
    hour. Projector and screen: £30 a day. Box office commission: 8%.

    Schools and registered charities in the parish have a fifth off room charges. Please take your rubbish
    away with you and leave the chairs stacked in fives. Glitter and confetti are no longer allowed anywhere
    in the building; we are still finding last summer's.
  lease.txt: |
    LEASE OF THE OLD MALTHOUSE, COOPERS LANE, WENDLECOMBE

    Made on 24 June 2011 between Harbin Estates Limited ("the Landlord") and the trustees of the Malthouse
    Theatre Trust ("the Tenant").

    1. The Landlord lets the building and the yard edged red on the plan for thirty years from that date.

    2. The rent is £5,200 a year, payable in advance on the usual quarter days, and is reviewed on every fifth
    anniversary in line with retail prices.

    3. The premises shall be used as a theatre and for classes, meetings and the sale of refreshments, and for
    no other purpose. No amplified sound shall be audible in the lane after 11 pm.

    4. The Tenant shall keep the roof, windows and interior in repair and paint the outside woodwork every six
    years. The Landlord is responsible for the foundations and the boundary wall.

    5. The Tenant may end this lease early by giving the Landlord not less than fourteen months' notice in
    writing. The Landlord may end it only if the rent is three months in arrears or a breach has gone
    unremedied for sixty days after written warning.

    6. The Tenant may hire out rooms by the hour, day or week, but shall not sublet or assign without consent.
  minutes-2026-01.md: |
    # Trustees' meeting, 13 January 2026

    Present: Oriel Pask (chair), Dev Malhotra-Reed (treasurer), Gwen Tolliver, Hamish Orde, Lucy Fenwright.
    In attendance: Nell Corbishley (manager). Apologies: Father Aidan.

    **Pantomime.** Eleven of the fourteen performances sold out. The chair thanked everyone, especially the
    back half of the cow, who went on with a sprained ankle.

    **Roof.** Water came in over dressing room 2 again at New Year. Stroud & Maddern have looked at the valley
    gutter and quoted £8,940. Hamish thought this steep and will get two more prices. Buckets meanwhile.

    **Safeguarding.** Gwen reminded the meeting that she has been safeguarding lead for seven years and wishes
    to stop at Easter. Lucy said she might take it on if nobody else came forward, but could not promise.

    **Annual general meeting.** Pencilled in for 9 June, subject to the accounts being back from the examiner.

    **Other business.** A member has asked for oat milk in the bar. Agreed. The meeting closed at 9.10 pm.
  minutes-2026-03.md: |
    # Trustees' meeting, 10 March 2026

    Present: Oriel Pask (chair), Dev Malhotra-Reed, Gwen Tolliver, Hamish Orde, Lucy Fenwright, Father Aidan.
    In attendance: Nell Corbishley. The January minutes were approved.

    **Roof.** Hamish now had three prices. The cheapest, £5,600 from Topline Roofing, left out scaffolding and
    carried no guarantee. Resolved to accept Birkett & Daughter's £7,385, which includes both. They will do
    the work in August while we are dark. The first firm would not come down and has been thanked.

    **Safeguarding.** Lucy's new job rules her out. Imogen Sarratt, a retired head teacher who helps in the
    box office, has agreed to succeed Gwen as lead from 6 April and was appointed unanimously. The posters in
    the dressing rooms will need changing.

    **Annual general meeting.** The examiner is having a hip replaced and the accounts will be late. The AGM
    is therefore put back to Tuesday 21 July at 7.30 pm, in the auditorium. Nell to tell the members.

    **Bar.** Dev reported that the card reader drops its signal whenever the foyer is full. He will try moving
    the router before we spend anything. The meeting closed at 9.35 pm.
  front-of-house-handbook.md: |
    # Front of house handbook

    Thank you for volunteering. Please arrive an hour before curtain up, wear black, and sign the sheet in the
    box office so that we know who is in the building.

    ## Before the house opens

    The duty manager walks every exit and checks that it is unbolted. Each steward takes a torch. We need
    three stewards for any performance, and four for a children's show. The doors open at the half, once the
    stage manager says so, and never before.

    ## During the show

    Latecomers wait for a scene change and go in at the back. Drinks may be taken in, in plastic. Bring the
    ice creams up five minutes before the interval, and count the float with a second person afterwards.

    ## If the alarm sounds

    The stage manager stops the show and brings up the house lights. Open your door, say "This way, please",
    and let nobody go back for a coat. Everyone, cast included, gathers on the forecourt of Pellow's Garage.
    We no longer use the library car park, because it means crossing the road the engines come down. The duty
    manager rings the brigade and brings the signing-in sheet.

    ## Accidents

    The first aid box is under the bar. Write everything in the accident book, however small.
  rights-autumn-play.eml: |
    From: Petra Linwood <petra@quillandlantern.example>
    To: Nell Corbishley <manager@malthouse.example>
    Date: Thu, 19 Feb 2026 11:42:00 +0000
    Subject: Re: Amateur rights, The Beekeeper's Widow

    Dear Nell,

    Good news: the professional tour has been put off, so I can release the play to you for 13 to 17 October,
    five evenings and the Saturday matinee.

    I know I mentioned £110 a performance on the telephone, but I had you down as a bigger house. As you have
    fewer than 150 seats the royalty will be £87 for each performance. We shall invoice in the summer, and the
    licence is not valid until the invoice is paid. Scripts are £10.99 each and may not be photocopied.

    The author is happy for the doctor to be played by a woman, but will not agree to cutting the second
    graveyard scene. Her name must appear on all posters at no less than half the size of the title. No
    filming, I am afraid, even for your archive.

    Do send us a programme when the time comes.

    Best wishes,
    Petra Linwood
    Quill & Lantern Plays
  grant-offer.eml: |
    From: Martin Oyelaran <grants@ashgrovefund.example>
    To: Nell Corbishley <manager@malthouse.example>
    Date: Mon, 30 Mar 2026 15:08:00 +0100
    Subject: Your application: hearing loop and step-free entrance

    Dear Ms Corbishley,

    I am pleased to tell you that the Ashgrove Fund's panel met last week and has awarded the theatre £11,750.
    This is less than the £15,000 you asked for, as the panel regarded the new foyer carpet as ordinary upkeep
    and took it out.

    Please sign and return the acceptance form by 24 April. We will then pay four fifths of the award. The
    work must be finished by 30 September 2026, and your end-of-grant report, with receipts and a few
    photographs, must reach us by 18 November 2026. We release the last fifth once we have read it.

    The money may be spent only on the loop, the ramp and the powered door. If costs change, talk to me before
    moving anything between headings. We ask that you mention the Fund in your programmes for a year.

    With congratulations,
    Martin Oyelaran
    Grants Officer
  whats-on.html: |
    <!doctype html>
    <html lang="en">
    <head><title>What's on in 2026 | The Malthouse Theatre</title></head>
    <body>
    <nav><a href="/">Home</a> | <a href="/hire">Hire us</a> | <a href="/youth">Youth theatre</a></nav>
    <h1>What's on in 2026</h1>
    <h2>A Lodger for Mrs Quill, 12 to 16 May</h2>
    <p>One spare room, three tenants, and none of them knows about the others. Hamish Orde directs a farce
    with more doors than our stage has ever held.</p>
    <h2>The Drowned Bell, 3 and 4 July</h2>
    <p>Our youth theatre's own telling of the legend of the mill pond. Suitable for ages six and up.</p>
    <h2>The Beekeeper's Widow, 13 to 17 October</h2>
    <p>A village keeps a secret for forty years. Directed by Lucy Fenwright. The matinee is captioned.</p>
    <h2>Mother Goose, from 11 December</h2>
    <p>Booking opens to Friends on 1 September and to everybody else a fortnight later.</p>
    <h2>Tickets</h2>
    <p>Plays are &pound;14, or &pound;9 for students and under-18s. Companions of disabled patrons come free.
    The box office is open on Wednesday and Saturday mornings and for an hour before each show. We cannot
    give refunds, but will gladly swap your tickets for another night.</p>
    </body>
    </html>
  youth-theatre.html: |
    <!doctype html>
    <html lang="en">
    <head><title>Youth theatre | The Malthouse Theatre</title></head>
    <body>
    <h1>Malthouse Youth Theatre</h1>
    <p>There are no auditions and everybody gets a part. We meet in the Kiln Room in school term time, under
    our youth director, Callum Adeyemi-Frost.</p>
    <table>
    <tr><th>Group</th><th>Ages</th><th>When</th><th>Fee per term</th></tr>
    <tr><td>Sparks</td><td>7 to 10</td><td>Saturday, 10 to 11.15 am</td><td>&pound;48</td></tr>
    <tr><td>Flares</td><td>11 to 14</td><td>Monday, 5 to 6.30 pm</td><td>&pound;62</td></tr>
    <tr><td>Young Company</td><td>15 to 18</td><td>Thursday, 6 to 8 pm</td><td>&pound;74</td></tr>
    </table>
    <p>The first session is free. Brothers and sisters pay half, and we have a few free places: have a quiet
    word with Callum. Sparks is full at present, but places usually come up in September.</p>
    <p>Children should wear clothes they can roll about in and bring a bottle of water. Please collect anyone
    under twelve from inside the building, and do not wait in Coopers Lane with the engine running, as our
    neighbours have been very patient. We take photographs only with your written consent.</p>
    </body>
    </html>
  suppliers.csv: |
    service,supplier,contact,how often,notes
    Boiler,Hartnoll Heating,Steve Hartnoll,every September,Needs the cellar cleared before he comes
    Fire alarm and emergency lights,Beacon Vale Systems,service desk,twice a year,Quote our site name
    Extinguishers,Redcap Fire,Anita Bowles,every February,Two foam ones due for replacement next visit
    Piano tuning,Edwin Marchbank,Edwin,before each concert,Retired December 2025; do not ring
    Piano tuning,Rosalind Thackery,Rosalind,before each concert,Since January 2026; wants the heating on first
    Ice cream,Clover Hill Dairy,Jo,as needed,Order by Monday for Thursday; minimum four trays
    Beer and cider,Wendle Valley Brewery,Big Tom,monthly,Sale or return on unopened casks
    Posters and programmes,Inkwell Press,Farida,each show,Allow eight working days and ask for a proof
    Bins,Greenway Waste,depot,Tuesdays,Will not take paint tins or scenery timber
    Cleaning,Spick and Span,Marta Kowal,Mondays and Fridays,Extra visits during the pantomime
    Windows,Clearview,Len,quarterly,Outside only; leave the yard gate unlocked
    Lamps and gel,Northlight Stage Supplies,trade counter,as needed,Thirty day account
  box-office-2025.csv: |
    production,month,performances,tickets sold,takings in pounds,notes
    Dick Whittington (January dates),January,5,655,7205,One matinee lost to snow and refunded
    An Evening of Sea Songs,February,1,97,1164,Visiting choir; takings split equally
    The Magistrate's Umbrella,March,5,482,5784,Slow start but picked up after the newspaper review
    One-act festival,April,3,241,2169,Seven groups entered; adjudicator paid from entry fees
    Twelfth Night,May,6,611,6721,Two school parties at the group rate
    The Clockwork Fox,July,2,268,1608,Youth theatre; could have sold a third night
    Comedy night,September,1,131,1965,Best bar takings of the year
    Murder at Low Water,October,6,743,8916,Friday and Saturday sold out a week ahead
    Poems for Remembrance,November,1,64,512,Retiring collection passed to the veterans' club
    Jack and the Beanstalk (December dates),December,10,1342,16104,Relaxed performance very well received
  treasurers-report.md: |
    # Treasurer's report for 2025 (draft, not yet examined)

    We ended the year with a surplus of £3,126, against a loss of £1,870 the year before. I should like to
    claim this as good management, but most of it is down to the autumn thriller and a mild November.

    Tickets brought in a little over £52,000, hires £14,300 and the bar £9,850 after stock. The Friends now
    number 212, and their subscriptions and raffles paid for the new foyer chairs.

    Gas and electricity remain our largest cost after wages, at £12,640. Insurance rose again, to £3,480,
    although we have made no claim for nine years. Productions came in close to budget, apart from the
    beanstalk, about which enough has been said.

    Reserves stand at £31,900. Our policy is to hold four months' running costs, and we are just short of
    that before anything is spent on the roof. I therefore recommend that we put off re-covering the seats for
    another year.

    My thanks to the Monday counters, who have never been a penny out.

    Dev Malhotra-Reed, February 2026
  rigging-inspection.txt: |
    FLYLINE ENGINEERING: REPORT OF THOROUGH EXAMINATION

    Site: The Malthouse Theatre. Examined on 4 February 2026 by R. Duckworth, with the house technician.

    Scope: two winched lighting bars over the stage, one fixed bar front of house, four hemp sets, the house
    curtain track and the access tower.

    Findings. Both winches are in good order and the brakes held under test. Each winched bar may carry 180 kg
    evenly spread. The fixed front-of-house bar is plated at 150 kg, but the timber at its left-hand fixing
    has split along the grain. Until that fixing is remade the load on this bar must not exceed 65 kg. We took
    down four lanterns with the technician's agreement and attached a warning tag.

    The rope on hemp set 3 is glazed where it passes the cleat and should be replaced within three months. Six
    lanterns had chains in place of rated safety bonds. One castor on the tower does not lock, and the tower
    should not be used until it does. The curtain track is noisy but sound.

    The next examination is due within twelve months. Keep this report where the crew can see it.
  wardrobe-letter.txt: |
    4 Orchard Rise, Wendlecombe
    16 March 2026

    Dear Nell,

    You asked me to let you know when the move was done, and it is, bar one hatbox that has gone astray. After
    the moth I could not have faced another summer in the loft over the scout hut, and I gave their key back
    on Saturday.

    The Baptist chapel's basement, which Oriel was so keen on, turned out to smell of damp. So all the period
    costumes have gone to the old apple store at Lanyon Farm, which is dry, cool and has proper shutters. The
    farmer wants nothing for it except seats for the pantomime. Modern clothes and shoes stay in the cupboard
    behind dressing room 1.

    We had to throw out eleven tailcoats and most of the furs. Everything else has had a week in my daughter's
    chest freezer and is now bagged and labelled by century. Please tell directors that they are not to help
    themselves. I will take them over on any Wednesday afternoon.

    I enclose receipts for the van and the garment bags, £143.20 in all. No hurry.

    Yours ever,
    Beryl Anstruther (Wardrobe)
  touring-agreement.txt: |
    AGREEMENT FOR A VISITING PRODUCTION

    Between the Malthouse Theatre Trust ("the Theatre") and Tin Heron Touring ("the Company"), 2 March 2026.

    1. The Company will give two performances of Letters from the Ice, on 18 and 19 September 2026 at 7.30 pm.
    The play runs for eighty minutes with no interval.

    2. The Company will receive 70% of net box office takings or a guarantee of £950, whichever is greater.
    The Theatre will settle within twenty-one days of the last performance.

    3. The Theatre will provide the stage, clear and masked in black, from 10 am on the first day, with one
    technician, front of house staff and parking for a long van. The Company will find its own lodgings.

    4. The Company will supply 40 posters and 1,000 leaflets at least eight weeks ahead, and will not perform
    the play within fifteen miles of Wendlecombe in the month before or after.

    5. The production uses haze. The Company will send its risk assessment and proof of public liability cover
    a month before arrival.

    6. If the Theatre cancels with less than six weeks' notice, the guarantee is payable in full. If the
    Company cancels, it will repay what the Theatre has spent on advertising.

    Signed: Nell Corbishley for the Theatre; Jonas Whitlaw for the Company.
questions:
  - question: What do we charge to hire the auditorium on a Saturday night in 2026?
    accept: ['\b315\b']
    reject: ['\b290\b', '\b235\b', '\b280\b']
    source: hire-charges-2026.txt
  - question: How much notice do we have to give the landlord if we want to leave the building?
    accept: ['\b(14|fourteen)\)?[ -](calendar )?months?']
    reject: ['\b(3|three) months', '\b(60|sixty) days']
    source: lease.txt
  - question: How much is the roof repair going to cost us?
    accept: ['\b7[, ]?385\b']
    reject: ['\b8[, ]?940\b', '\b5[, ]?600\b']
    source: minutes-2026-03.md
  - question: Who is taking over from Gwen on safeguarding?
    accept: ['\bimogen\b|\bsarratt\b']
    reject: ['\blucy\b', '\bfenwright\b']
    source: minutes-2026-03.md
  - question: Where does the audience go if we have to evacuate?
    accept: ['\bpellow|garage forecourt|forecourt of (the|a) garage']
    reject: ['library']
    source: front-of-house-handbook.md
  - question: What are we paying per show for the rights to The Beekeeper's Widow?
    accept: ['\b87\b|eighty[ -]seven']
    reject: ['\b110\b', '\b10\.99\b']
    source: rights-autumn-play.eml
  - question: When do I have to get the final report to the Ashgrove Fund?
    accept: ['\b18(th)? (of )?nov|\bnov(ember)?\.? (the )?18(th)?\b|2026-11-18|\b(18[/.]11|11/18)\b']
    reject: ['24 april', '30 september']
    source: grant-offer.eml
  - question: Who tunes our piano?
    accept: ['\brosalind\b|\bthackery\b']
    reject: ['\bedwin\b', '\bmarchbank\b']
    source: suppliers.csv
  - question: How much is a term of youth theatre for a 12-year-old?
    accept: ['\b62\b|sixty[ -]two']
    reject: ['\b48\b', '\b74\b']
    source: youth-theatre.html
  - question: Where are the period costumes kept?
    accept: ['\blanyon\b|apple[ -]?store']
    reject: ['scout hut', 'chapel', 'dressing room 1']
    source: wardrobe-letter.txt
  - question: Which company are we insured with?
    accept: []
  - question: How much is a year's subscription to the Friends?
    accept: []
    reject: ['\b212\b']
  - question: Who is directing Mother Goose?
    accept: []
    reject: ['\bhamish\b', '\blucy\b', '\bcallum\b']
