# Questions on the papers of a marina. The cases are invented and model-labelled.
# An answer is right if any `accept` pattern is found in it, whatever the case. `reject` patterns are the
# distractors' values; a right answer may mention one too. With `accept: []` the documents hold no answer.
documents:
  tariff-2025.txt: |
    SALTERN QUAY MARINA: TARIFF FOR THE 2025 SEASON

    These charges apply from 1 April 2025 and include VAT. Length means length overall, with bowsprit, davits
    and outboard, rounded up to the next half metre.

    Annual pontoon berth: £385 a metre. Annual swinging mooring: £160 a metre. Summer berth, April to
    September: £270 a metre. Multihulls pay one and a half times the rate.

    Visitors pay £2.90 a metre for each night, which includes water and showers. A short stay of up to four
    hours costs £8. The seventh night in a row is free. Please pay at the office on arrival, or use the box by
    the gate when it is shut.

    Lifting out or launching: £19 a metre. Pressure wash: £4.50 a metre. Storage ashore: £2.10 a metre each
    week, with the hire of a cradle extra. Stepping or lowering a mast: £95 an hour.

    Use of the slipway by trailed boats: £12 a day or £140 a season. Trailers must be moved to the top field.

    Annual fees may be paid in ten instalments for a charge of four per cent. The company may change these
    prices by posting a new tariff in the office.
  tariff-2026.txt: |
    SALTERN QUAY MARINA: TARIFF FOR THE 2026 SEASON

    This tariff takes effect on 1 April 2026 and replaces all earlier ones. Prices include VAT. Boats are
    measured overall, and we may check the length that you give us.

    Annual pontoon berth: £412 a metre. Annual swinging mooring: £168 a metre. Summer berth, April to
    September: £288 a metre. Multihulls pay one and a half times the rate, and can only lie on the hammerheads.

    Visiting craft are charged £3.35 a metre for each night, water and showers included. A short stay of up to
    four hours costs £9. Rallies of six boats or more that book ahead have a tenth off. Berths must be cleared
    by noon on the day of leaving.

    Lifting out or launching: £21 a metre. Pressure wash: £5 a metre. Storage ashore: £2.25 a metre each week.
    Stepping or lowering a mast: £105 an hour. Work outside office hours is charged at double the rate.

    Use of the slipway by trailed boats: £14 a day or £155 a season. Canoes and paddleboards launch free.

    The office no longer takes cheques. Annual fees may still be paid in ten instalments by direct debit.
  berthing-terms.md: |
    # Terms for berth holders

    Saltern Quay Marina Ltd, edition of January 2026.

    1. A licence runs from 1 April to 31 March. It gives the right to a berth, not to any particular berth, and
       we may move a boat when safety or works call for it.
    2. The owner shall keep the boat insured against claims by third parties for no less than £3,000,000, and
       show the certificate on request. The figure in earlier editions, £2,000,000, is no longer enough.
    3. An owner may give up a berth on eight weeks' written notice. We then refund the unused whole months, less
       one month's fee.
    4. A berth may not be lent or sublet. When a boat is away for more than three nights, we may put a visitor
       in its place.
    5. Nobody may live aboard. Sleeping aboard is allowed for up to 90 nights in a licence year.
    6. Halyards must be tied off so that they do not tap. Dinghies are to be kept on board or in the racks.
    7. If fees are more than 60 days late, we may lift the boat ashore at the owner's cost and keep it until
       they are paid.
    8. An owner who sells a boat must tell us the buyer's name within a week. The berth does not pass with it.
  contractors-policy.md: |
    # Outside contractors

    Owners are welcome to bring in their own tradespeople, on these conditions. They do not apply to unpaid
    help from family or crew.

    Every contractor signs in at the office before starting and signs out on leaving. On the first visit of each
    year we need to see a certificate of liability insurance for at least £5,000,000. There is an access fee of
    £15 a day, which is waived for work under a maker's warranty.

    Welding, grinding and any use of a flame need a hot work permit from the yard foreman, and are never allowed
    on the pontoons. The person doing the work must stay with the boat for an hour afterwards. Grit blasting and
    spray painting may be done only in the screened bay, which must be booked.

    Contractors may not move props, cradles or ladders that belong to the yard, and may not use the hoist or the
    tractor. Vans may unload beside the boat, and must then go to the top car park.

    Noisy work is limited to weekdays from 8 am to 6 pm, and Saturday mornings. A contractor who leaves waste
    behind will be charged for clearing it, and may be refused entry in future.
  hoist-inspection-2024.txt: |
    Keelson Lifting Surveys
    Report of thorough examination, 8 October 2024

    Client: Saltern Quay Marina Ltd
    Equipment: four-wheeled boat hoist, yard number H1, built in 2003
    Examiner: Douglas Ferrier

    The hoist was examined at rest and under a test load. The frame, winches, wire ropes and steering were found
    in serviceable order. The safe working load is confirmed at 25 tonnes, as marked on the maker's plate.

    Observations. There is surface rust at the foot of the rear left leg, where water collects behind a bracket.
    It should be cleaned back, measured and painted within six months. One hydraulic hose on the steering is
    chafed, though not yet leaking. The front tyres are near the end of their life. The warning beacon works,
    but the reversing horn is faint.

    The four slings carry legible labels and show ordinary wear. They should be rinsed in fresh water after use
    and stored out of the sun. The pair bought in 2018 should be withdrawn at the end of this winter.

    The operators' daily checks were recorded on most days. The log should also be signed on days when the
    hoist is only moved. No defect was found that is a present danger to persons.
  hoist-inspection-2026.txt: |
    Keelson Lifting Surveys
    Report of thorough examination, 14 April 2026

    Client: Saltern Quay Marina Ltd
    Equipment: boat hoist H1 and mast crane C1
    Examiner: Douglas Ferrier

    Hoist. The corrosion noted in earlier reports at the rear left leg has gone deeper, and gauging shows that
    the plate has lost about a fifth of its thickness. The machine may stay in use, but is derated with
    immediate effect: no load above 18 tonnes may be lifted until the leg has been replated and tested. A
    new notice has been fixed over the maker's plate. The ropes, brakes and slings are in good order, and the
    hose and tyres have been renewed since the last visit.

    Mast crane. No defects were found. Its safe working load remains 1.5 tonnes at full reach. The hook's safety
    catch is stiff and should be oiled weekly.

    Advice. Owners often understate the weight of their boats, which may be a good deal heavier than the
    builder's figure once tanks and lockers are full. The driver should watch the load gauge as the keel leaves
    the water, and lower the boat again if in any doubt.

    The next examination of both machines is due within six months.
  dredging-quote-mudlark.txt: |
    Mudlark Marine Works Ltd
    tenders@mudlark-marine.example
    19 January 2026

    Dear Ms Trevanion,

    Quotation for dredging at Saltern Quay

    Thank you for showing us round last week. We offer to remove about 4,000 cubic metres of silt from the
    entrance channel and the inner basin for £61,500 before VAT. That includes bringing our plant to the site
    and taking the spoil to the licensed ground offshore.

    We would use a backhoe on a pontoon, with one hopper barge, and would work on both tides. The job should take
    four weeks in fair weather. Pontoons C and D would have to be cleared of boats, and their piles drawn and
    driven again afterwards, which is not in our price.

    Days lost to weather are charged at £900 each after the first three. Any debris that cannot go to sea, such
    as chain or tyres, will be landed on your quay for you to dispose of.

    Our plant is free from the middle of February 2027. This offer stands for 90 days, and assumes that you hold
    the necessary licence before we begin.

    Yours sincerely,
    Piers Anstey
  dredging-quote-corbel.txt: |
    Corbel & Daughters, Marine Contractors
    office@corbel-marine.example
    27 January 2026

    Dear Ms Trevanion,

    Entrance channel and inner basin

    Further to your enquiry, our price for restoring the depths shown on your drawing is £66,800 before VAT. It
    is a fixed price: we carry the risk of bad weather, and a survey before and after the work is included.

    We propose a small suction dredger, which can work between the fingers. No piles need be drawn, and boats
    would only be moved a few at a time, for a day or two each. Our own crew would do that under the direction of
    your staff. The spoil would be pumped to the marsh restoration site across the river, whose owners have
    agreed to take it.

    We expect to need five weeks, in daylight only, and could start in November. The pipeline would be sunk
    where it crosses the fairway and marked with yellow buoys.

    We ask for a fifth of the price with the order, and the rest within 30 days of the final survey. We did
    similar work for two harbours on this coast last winter, and will gladly put you in touch with them.

    Yours sincerely,
    Ruth Corbel
  directors-minutes-february.md: |
    # Directors' meeting, 10 February 2026

    Present: Morwenna Trevanion (manager), Alec Dunstable (chair), Farida Qureshi (finance).

    ## Dredging

    Two quotations have come in. Alec favours Mudlark Marine Works, as the cheaper. Morwenna pointed out that
    their figure leaves out the piling, and that she has nowhere to put forty boats for a month. No decision was
    taken. Farida will work out the whole cost of each for the next meeting.

    ## Berths

    All but six pontoon berths are let for the coming season. Demand is strongest for boats of ten to twelve
    metres, while the smallest berths are hard to fill. Morwenna will look at joining pairs of them.

    ## Shower block

    The boiler failed twice in January. It was agreed to replace it before Easter, at up to £7,000. New tiling
    must wait for another year.

    ## Open day

    Pencilled in for Saturday 13 June, subject to the tides and to the sailing club's programme. The lifeboat
    crew will be invited to give a display.

    ## Other business

    The café's tenant has asked to put tables on the quay. There was no objection, provided that the way to the
    fuel berth stays clear. The next meeting is on 12 May.
  directors-minutes-may.md: |
    # Directors' meeting, 12 May 2026

    Present: Morwenna Trevanion (manager), Alec Dunstable (chair), Farida Qureshi (finance).

    ## Dredging

    Farida's figures show that the lower quotation ends up the dearer once piling and lost fees are counted. It
    was resolved to award the contract to Corbel & Daughters. Alec will sign the order this week, and Morwenna
    will write to the other firm and to the berth holders.

    ## Hoist

    The examiner's report was discussed. Three boats on our books are now too heavy for us, and will be sent to
    Saltmarsh Boatyard this autumn at our expense. Prices for the repair are being sought. A new machine is out of
    reach for at least three years.

    ## Open day

    The date in June clashes with the regatta, so the open day moves to Saturday 18 July. The budget is £1,200.

    ## Debts

    Four owners are more than two months behind. One has agreed to pay by instalments. The blue ketch on the hard
    appears to be abandoned, and Farida will take advice on selling it.

    ## Other business

    The new boiler is in and came in under budget. The directors thanked the yard staff for their work during the
    March gales. The next meeting is on 8 September.
  fuel-supplier.eml: |
    From: Gannet Fuels <trade@gannet-fuels.example>
    To: office@salternquay.example
    Subject: Changes to your deliveries
    Date: Mon, 02 Mar 2026 09:30:00 +0000
    Content-Type: text/plain; charset="utf-8"

    Dear Morwenna,

    We are closing our depot at Porthallack at the end of this month, and will serve you from the main terminal
    instead. As the tanker has further to come, the smallest drop of marine diesel that we can make goes up from
    1,500 litres to 2,400 litres on 1 April. Your tank holds 9,000, so I hope that this will not be a trouble.

    Please give us three working days' warning instead of two. The price will still be set on the day of
    loading, and you can have it by text each morning if you wish. Lubricants can come on the same lorry in any
    quantity.

    Our driver has mentioned that cars are often left in front of the filling point. If he cannot get within a
    hose's length he has to drive away, and we must then charge £85 for the wasted journey.

    We recommend having the tank tested for water before the season. Several harbours had trouble with blocked
    filters last year.

    Regards,
    Stellan Voss
  gas-supplier.eml: |
    From: Garnet Gas <orders@garnet-gas.example>
    To: chandlery@salternquay.example
    Subject: Cylinder exchange in 2026
    Date: Thu, 12 Mar 2026 14:10:00 +0000
    Content-Type: text/plain; charset="utf-8"

    Hello Jory,

    Here are the arrangements for bottled gas this season. Our lorry passes you every other Thursday from April
    to October, and once a month in winter. The minimum order is twelve cylinders, in any mix of sizes, and we
    take away one empty for each full one. Extra cylinders carry a deposit of £40 each.

    The small butane size that most of your yachts use is still scarce. We can promise you only eight on each
    visit, so you may want to limit customers to one at a time.

    At his last call our driver saw that the cage was standing beside a drain. Gas is heavier than air, so the
    cage needs to be moved at least two metres away. Please also keep the empties upright, with their caps on.

    We cannot accept foreign cylinders left by visiting boats, or any that are badly rusted. The council's
    recycling centre will take them.

    Thanks,
    Bettina Clough
  storm-plan.md: |
    # Heavy weather plan

    Revised after the gales of March 2026. The duty dockmaster decides when each stage begins.

    ## When a gale is forecast

    Walk every pontoon and check lines and fenders. Double up any that look doubtful, and note the boat so that
    the owner can be billed for the rope. Send the warning text to all berth holders. In the yard, check each prop
    and take down loose covers. Bring in the trolleys, the flags and the café's furniture.

    ## As the wind rises

    The mast crane stops work at 15 knots. The hoist stops at 22 knots, measured by the gauge on the office roof.
    Once gusts reach 42 knots, the pontoons are closed to everyone but staff, and the gate is locked; the old
    plan left this until 50, which proved too late. Staff then go out only in pairs, with lifejackets and a radio.

    ## Surge tides

    If the water is expected to top the quay, switch off shore power at the main board, close the valve on the
    fuel line and fit the flood boards to the chandlery door. Move cars from the lower car park.

    ## Afterwards

    Photograph any damage before touching it. Ring the owners of damaged boats on the same day, and enter
    everything in the log.
  spill-plan.md: |
    # What to do about a spill

    This sheet is for all staff, and is practised each spring.

    First stop the flow, if you can do so safely. The emergency stop for the diesel pump is the red button at the
    head of the fuel berth. Put out cigarettes and keep engines off. If it is petrol, clear everyone away and let
    it evaporate; do not try to gather it.

    For diesel or oil, lay the floating boom around the slick and put absorbent pads inside it. Small packs of
    pads hang on each pontoon. The boom itself was moved last winter from the workshop loft to the green
    container behind the laundry, where one person can reach it with a trolley. The key is on the duty ring.

    Never use washing-up liquid or any other detergent. It only sinks the oil and does more harm.

    Tell the manager about every spill, however small. Anything over five litres must also be reported to the
    river authority within the hour. Note the time, the state of the tide and the direction of the drift.

    Used pads are hazardous waste. Bag them twice and put them in the marked drum, and order replacements on the
    same day.
  waste-contract.txt: |
    SERVICE AGREEMENT

    Between Tidyshore Waste Ltd and Saltern Quay Marina Ltd, from 1 January 2026 for two years.

    General waste. Four large bins, emptied on Mondays and Fridays from April to September and on Mondays only
    for the rest of the year, at £17.50 for each bin emptied.

    Recycling. Two bins for glass and two for cans, card and plastic, emptied on Wednesdays at £9 each. A bin
    that holds the wrong material is charged as general waste.

    Hazardous waste. The tank for used engine oil is pumped out on request, at £120 a visit. Drums of filters,
    oily rags and paint tins are £75 each. Scrapings of antifouling must be kept dry and in a drum of their own.
    Batteries are taken away free. A consignment note is issued for each load, and the customer must keep it.

    Not accepted. Flares, gas cylinders, life rafts and glass-fibre hulls. If flares are found in a bin, the whole
    load will be refused.

    Access. The customer keeps the compound clear from 6 am on collection days. Prices are fixed for the first
    year and may then rise with inflation. Either party may end the agreement at its term on three months' notice.
  seabed-lease.txt: |
    LEASE OF FORESHORE AND RIVER BED AT SALTERN QUAY

    The Lanvean River Commissioners let to Saltern Quay Marina Ltd the area edged red on the plan, of about
    2.3 hectares, on these terms.

    1. The term began on 25 March 2009 and expires on 24 March 2044. It replaces the lease of 1988, which would
    have run until 2018.

    2. The rent is the greater of £14,000 a year and six per cent of the tenant's income from berths. It is paid
    each half year. The fixed sum is next reviewed in 2029.

    3. The tenant may keep up to 180 pontoon berths and 35 swinging moorings in the area, and no houseboats.

    4. The tenant shall keep the lights on the outer piles working, and shall remove any wreck within the area at
    its own cost.

    5. No dredging or piling may be done without the Commissioners' written consent, which shall not be withheld
    unreasonably.

    6. The public may land at the old stone steps at all times, without charge. The Commissioners' launch shall
    have a free berth.

    7. At the end of the term the tenant shall, if asked, remove its pontoons and piles and leave the bed clear.
  workshop-lease.txt: |
    LEASE OF THE NET LOFT WORKSHOP

    Saltern Quay Marina Ltd lets the ground floor of the Net Loft to Imogen Sayle, trading as Sayle Rigging, for
    five years ending on 31 October 2028.

    The rent is £540 a month, paid in advance, and includes water. The tenant pays for her own power through a
    separate meter. A deposit of two months' rent is held by the landlord.

    The workshop may be used for rigging, splicing and the repair of sails and covers. The tenant shall not sell
    paint, clothing or other goods that the marina's chandlery stocks, apart from rope and wire that she fits
    herself. She may lay out masts on the trestles along the north wall, for no more than three weeks each.

    The tenant and her staff need not pay the contractors' access fee, but must follow the yard's safety rules.
    The mast crane is worked only by the landlord's staff, at the published rate less a quarter.

    The landlord maintains the roof and the doors. The tenant keeps the inside clean and in repair, and insures
    her own tools and her customers' goods. She may end the lease at any time after the third year on four months'
    notice.
  winter-layup.html: |
    <!doctype html>
    <html lang="en"><head><meta charset="utf-8"><title>Laying up for winter 2026</title></head><body>
    <h1>Laying up for winter 2026</h1>
    <p>There is room ashore for about seventy boats, and it always fills. Booking opens on 3 August, and forms must
    be in by 11 September. Lifting starts on 5 October. Tell us when you hope to go back in, because the boats
    that launch last are placed at the back.</p>
    <h2>Before the lift</h2>
    <p>Take off all sails, including furling headsails. Empty the holding tank, pull in the log impeller and mark
    the places for the slings. You need not be present, but we must have a key.</p>
    <h2>While ashore</h2>
    <p>Never move a prop yourself: ask, and we will shift it free of charge so that you can paint beneath. Tie
    covers to the boat, never to the cradle. Ladders must be locked up when you leave. Heaters may not be left on
    unattended, though a small dehumidifier is allowed. Nobody may sleep on a boat that is ashore.</p>
    <h2>In spring</h2>
    <p>All boats must be afloat by 30 April, when the yard becomes a car park again. Accounts must be settled
    before launching. Please be aboard to check your seacocks as the boat goes in.</p>
    </body></html>
  pilotage.html: |
    <!doctype html>
    <html lang="en"><head><meta charset="utf-8"><title>Arriving by sea</title></head><body>
    <h1>Arriving by sea</h1>
    <p>From the fairway buoy, keep the white beacon in line with the church tower until the second red post is
    abeam, then turn to starboard for our entrance. Do not cut the corner, where the bank is growing. The speed
    limit is six knots in the river and three inside the marina.</p>
    <p>The channel has silted, and at present carries only about 1.1 metres at the lowest tides. Boats of ordinary
    draught should keep to three hours either side of high water. There is a gauge on the outer pile, and a
    waiting buoy in the pool below it. The ebb sets hard across the entrance at springs.</p>
    <p>Call us on VHF channel 80 when you pass the beacon, and we will give you a berth and tell you which side to
    rig your fenders. After hours, take any free space on the outside of pontoon A. Do not lie on the fuel berth
    overnight.</p>
    <p>Anchoring is forbidden between the yellow posts because of the oyster beds. The passenger ferry has right
    of way, and dinghies race in the reach on Wednesday evenings and Sunday mornings. These notes are no substitute
    for a corrected chart.</p>
    </body></html>
  staff-notes.md: |
    # Notes for seasonal staff

    Welcome to Saltern Quay. Morwenna Trevanion is the manager, Bram Hollis the yard foreman, and Jory Penhale runs
    the chandlery. On any day, the duty dockmaster's name is on the board in the office.

    The office is open from 8 am to 7 pm in summer. The early shift unlocks the showers, reads the fuel meter and
    walks the pontoons with the list of boats. The late shift collects visitors' fees, cashes up and checks the
    gates. Breaks are taken in turn, so that somebody is always by the radio.

    Wear a lifejacket whenever you are on a pontoon or in the workboat. We supply it, with boots and a waterproof.
    You may not drive the workboat until Bram has signed you off, and only the permanent staff drive the hoist.

    When you take a line from an arriving boat, put it round a cleat at once. Never try to stop a boat with your
    hands or feet. If somebody falls in, shout, throw the ring and lead them to a ladder; do not go in after them.

    Do not give out an owner's telephone number, or a boat's keys, to anyone who is not on the owner's card. Hand
    in time sheets on Sunday evening. Tips go in the jar and are shared in September.
  electrical-report.txt: |
    Brightwater Electrical
    Periodic inspection of shore power, Saltern Quay Marina, 24 February 2026

    We tested the main board, the cables under the walkways and all 92 pedestals. The installation is in fair
    condition for its age, with the exceptions below.

    Pontoon A. All trips worked within the permitted time. Two lamps were out and have been replaced.

    Pontoon B. Three sockets have cracked covers. They are safe for now, but should be changed this year.

    Pontoon C. No faults. The meters here are of the old kind and hard to read.

    Pontoon D. The feed cable has been crushed at the hinge of the bridge, and its insulation failed the test. We
    isolated it on the day and ran a temporary supply. A new cable in a flexible guard will cost £3,860, and the
    work should be done before the season.

    Yard. The sockets along the sea wall need new weather seals, at about £240 in all.

    We saw many owners' leads that were coiled, taped together or hanging in the water, and suggest a notice about
    it. Staff should press the test button on every trip once a quarter. We advise another full inspection in a
    year's time.
  complaint-kittiwake.eml: |
    From: Morwenna Trevanion <morwenna@salternquay.example>
    To: Hugh Lattimer <hugh.lattimer@example.com>
    Subject: Re: Damage to Kittiwake
    Date: Fri, 08 May 2026 15:20:00 +0100
    Content-Type: text/plain; charset="utf-8"

    Dear Mr Lattimer,

    Thank you for your patience while I looked into the scrape on Kittiwake's port side. I have spoken to the crew
    who launched her, and it is clear that a sling was put on without its protective sleeve. That was our mistake,
    and I apologise.

    You asked for £1,150, which was the price of respraying the whole side. My first offer of £400 was, I accept,
    too low. Now that the surveyor has seen her and found that the gelcoat can be repaired in one patch, I am glad
    that we could settle on the telephone today at £685. It will be paid into your bank account next week, and
    closes the matter on both sides.

    If you would like the repair done here, we will lift her and hold her in the slings over a weekend at no
    charge. Bram can suggest two people who do this work well.

    We have added the sleeves to the driver's checklist, so that it should not happen to anyone else.

    Yours sincerely,
    Morwenna Trevanion
  complaint-kittihawk.eml: |
    From: Morwenna Trevanion <morwenna@salternquay.example>
    To: Celia Latham <celia.latham@example.org>
    Subject: Re: Kittihawk's batteries
    Date: Tue, 24 Mar 2026 11:05:00 +0000
    Content-Type: text/plain; charset="utf-8"

    Dear Mrs Latham,

    I am sorry that you came down to find Kittihawk's batteries flat and her freezer thawed. The power on your
    pontoon was off for two days in February while a fault was made safe. We sent a text to the owners affected,
    but I find that we still had your old number.

    Our terms say that shore power is not guaranteed, so I cannot agree to the £920 that you ask for a new set of
    batteries. Our engineer has charged and tested them, and three of the four are sound. As a gesture of goodwill
    I have credited £210 to your account, which should cover the fourth.

    While he was aboard he noticed that the bilge pump runs every few minutes, which is probably what drained
    them. The stern gland seems to be dripping more than it should. I would have it seen to before you go far.

    Your record now shows the right number. Do call in at the office when you are next here.

    Yours sincerely,
    Morwenna Trevanion
  newsletter-spring.html: |
    <!doctype html>
    <html lang="en"><head><meta charset="utf-8"><title>Quay Notes, spring 2026</title></head><body>
    <h1>Quay Notes, spring 2026</h1>
    <p>The swallows are back in the boat shed, and so is the queue for the pressure washer. Thank you to all who
    came down to check their lines during the gales. We lost one finger and a good many fenders, but no boats.</p>
    <h2>Around the yard</h2>
    <p>The showers have a new boiler. The laundry now takes cards instead of tokens, and unused tokens can be
    changed at the office. Twelve more racks for dinghies have gone up by the slipway. Please put your boat's name
    on your tender, because unmarked ones will be cleared away in June.</p>
    <h2>Gates</h2>
    <p>The keypads are being replaced by fobs. Each berth gets two free, and further ones cost £12. Please do not
    hold the gate for people whom you do not know: two outboards were stolen from Saltmarsh Boatyard last month.</p>
    <h2>Wildlife</h2>
    <p>A young seal has taken to sleeping on the end of pontoon B. Keep dogs on a lead, give it room and do not feed
    it. The river trust is looking for volunteers to count wading birds in the autumn, and has left forms in the
    café.</p>
    </body></html>
  paint-supplier.txt: |
    Tarn Coatings Ltd
    trade@tarn-coatings.example
    16 February 2026

    Dear Mr Penhale,

    Trade terms for your chandlery

    Copper has gone up sharply, and so must our antifouling. From 16 March a 2.5 litre tin of the self-polishing
    grade will cost you £71 instead of £64, and the hard racing grade £83 instead of £77. Primers, varnishes and
    thinners are unchanged. Your discount on brushes and tape stays at thirty per cent.

    We are dropping the green shade, for which there is little call. Tins that you still hold may be sold until the
    date on the lid, or sent back unopened for credit before the end of May.

    Orders over £600 travel free and usually arrive in two days. Paint counts as dangerous goods, so the carrier
    cannot leave it without a signature. Please store it away from frost, and keep no more than a week's sales on
    the shop floor.

    Our representative will be in your area in the week after Easter, and would be glad to give your customers a
    short talk on preparing a hull.

    Yours sincerely,
    Anneke Brill
  sailing-club.eml: |
    From: Lanvean Sailing Club <secretary@lanvean-sc.example>
    To: office@salternquay.example
    Subject: Regatta weekend
    Date: Mon, 20 Apr 2026 19:45:00 +0100
    Content-Type: text/plain; charset="utf-8"

    Dear Morwenna,

    Our committee has now fixed the regatta for 13 and 14 June, when the tides suit. I gather that you had the same
    Saturday in mind for something of your own, and am sorry if this is a nuisance.

    We expect about twenty-five visiting keelboats and sixty dinghies. Could the keelboats raft up on the outside
    of pontoon A from the Friday evening, as they did last year? We would collect their fees with the entry money and
    pay you in one sum. We would also like to borrow the top field for trailers, and your workboat for laying
    the marks, with one of your people to drive it.

    Racing starts at eleven on both days, and we will keep the start line well clear of your entrance. The band
    in our marquee will stop by half past ten, after last year's complaints.

    You and your staff are of course invited to the prize-giving.

    Yours,
    Denzil Roskilly
  fire-assessment.md: |
    # Fire risk assessment

    Carried out on 5 March 2026 by Emberwise Safety, with the yard foreman.

    ## Findings

    The greatest risk is a fire that spreads from boat to boat, afloat or ashore. In winter the hulls in the yard
    stand less than a metre apart, and a fire engine could not reach the back row. A lane four metres wide should be
    left down the middle, even though this will cost a few spaces.

    Each pontoon has two extinguishers and a bell. One cabinet on pontoon C was rusted shut. The boat shed has
    no detector, and oily rags were found in an open bin there. The paint store is well built and properly marked.

    More owners now charge electric outboards and bicycles aboard. The marina should offer a metal locker ashore
    for this, and ask that it is not done overnight in the cabin.

    ## In an emergency

    Ring the bell, call the fire service and send everyone to the flagpole in the top car park. Do not cast a
    burning boat adrift. Move its neighbours only if that can be done safely.

    This assessment should be reviewed each year, and after any fire.
  yard-jobs.csv: |
    date,boat,job,hours,charge_gbp
    2026-03-03,Sea Thrift,Engine service,4,260.00
    2026-03-05,Marigold,Antifouling,7,455.00
    2026-03-09,Petrel,Replace two seacocks,5,325.00
    2026-03-12,Halcyon Days,Polish topsides,8,520.00
    2026-03-20,Kittihawk,Test batteries,1,0.00
    2026-03-24,Tern Again,Replace anodes,1,65.00
    2026-03-27,Morning Star,Repair rudder bearing,9,585.00
    2026-04-02,Bosun's Folly,Engine service,3,195.00
    2026-04-08,Whimbrel,Fit depth sounder,4,260.00
    2026-04-15,Kittiwake,Antifouling,6,390.00
    2026-04-21,Petrel,Align propeller shaft,3,195.00
    2026-04-28,Samphire,Reseal windows,10,650.00
    2026-05-06,Marigold,Replace bilge pump,2,130.00
    2026-05-13,Grey Goose,Clean fuel tank,6,390.00
    2026-05-19,Whimbrel,Service winches,3,195.00
    2026-05-27,Sea Thrift,Repair pulpit,4,260.00
questions:
  - question: What do we charge a visiting boat per metre to stay overnight in 2026?
    accept: ['\b3[.,]35\b']
    reject: ['\b2[.,]90?\b']
    source: tariff-2026.txt
  - question: How much third-party cover does someone who keeps a boat with us need?
    accept: ['\b3[, ]?000[, ]?000\b', '\b(3|three) ?(m|million)\b']
    reject: ['\b[25][, ]?000[, ]?000\b', '\b(2|two|5|five) ?(m|million)\b']
    source: berthing-terms.md
  - question: What is the heaviest boat that the hoist is allowed to take out at the moment?
    accept: ['\b(18|eighteen)[ -]?(metric )?(t|tons?|tonnes?)\b', '\b18[, ]?000 ?kg']
    reject: ['\b25[ -]?(t|tons?|tonnes?)\b', '\b1\.5 tonnes']
    source: hoist-inspection-2026.txt
  - question: Which firm got the dredging job?
    accept: ['corbel']
    reject: ['mudlark']
    source: directors-minutes-may.md
  - question: What is the least diesel we can order in one delivery since April?
    accept: ['\b2[, ]?400\b']
    reject: ['\b1[, ]?500\b', '\b9[, ]?000\b']
    source: fuel-supplier.eml
  - question: How windy does it have to get before we keep owners off the pontoons?
    accept: ['\b42\b', 'forty[ -]two']
    reject: ['\b(15|22|50) ?(knots|kn|kt)']
    source: storm-plan.md
  - question: Where do we keep the boom for oil spills?
    accept: ['green container', 'behind the laundry']
    reject: ['workshop loft']
    source: spill-plan.md
  - question: In what year does our lease of the river bed come to an end?
    accept: ['\b2044\b']
    reject: ['\b(2018|2028|2029)\b']
    source: seabed-lease.txt
  - question: What is the deadline for owners to book a place ashore for the winter?
    accept: ['\b11(th)? (of )?sep', '\bsep(t|tember)?\.? 11', '2026-09-11', '\b11/0?9\b']
    reject: ['3 august', '5 october', '30 april']
    source: winter-layup.html
  - question: How much compensation did we end up agreeing for the scratch on Kittiwake?
    accept: ['\b685\b']
    reject: ['\b1[, ]?150\b', '\b400\b', '\b210\b', '\b920\b']
    source: complaint-kittiwake.eml
  - question: How much rent does the café pay us?
    accept: []
    reject: ['\b540\b']
  - question: Which company made the pontoons?
    accept: []
  - question: What do berth holders pay for a unit of shore power?
    accept: []
