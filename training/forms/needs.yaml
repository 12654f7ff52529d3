# Rows about social needs. `no_yes` answers a question to which Yes means that all is well.
no_yes: |
  <{$yes_word|status=none}~{$no_word|status=current}>
need_answer: |
  $yes_no
  $yes_no
  <{$present|status=current}~{$absent|status=none}>
  <{<High Risk~Medium Risk~At risk~Unmet~Need identified~Positive screen>|status=current}~{<Low Risk~Not At Risk~No concerns~No needs~None identified~No issues>|status=none}>
  <{$present|status=current}~{$absent|status=none}~{<Resolved~In the past~Previously>|status=past}>
how_true: |
  <{Never true|status=none}~{<Never true~never true~Not true~Never>|status=none}~{<Sometimes true~sometimes true~Sometimes>|status=current}~{<Often true~often true~Often>|status=current}>
how_hard: |
  <{<Not hard at all~Not very hard~Not hard>|status=none}~{<Somewhat hard~Hard~Very hard>|status=current}>
how_lonely: |
  <{<Never~Rarely~Hardly ever>|status=none}~{<Often~Always~Most of the time>|status=current}>
food_worry: |
  $in_year, <you worried~we worried~I was afraid~did you worry> <that ~whether ~><your~our~the> {food|Food_insecurity kind=shortage} <would~might> run out before <there was money for more~you could buy more~payday>.
  $in_year, the {food|Food_insecurity kind=shortage} <you~we> <bought~had> <did not last~didn't last~ran out> and there was no money <for~to get> more.
  Worried About Running Out of {Food|Food_insecurity kind=shortage} in the Last Year
  Ran Out of {Food|Food_insecurity kind=shortage} in the Last Year
  <Worried {food|Food_insecurity kind=shortage} would run out~{Food|Food_insecurity kind=shortage} didn't last~{Food insecurity|Food_insecurity kind=shortage} - worry~{Food insecurity|Food_insecurity kind=shortage} - inability>
food: |
  $food_worry :: $how_true
  $food_worry :: <$how_true~$yes_no>
  {<Food insecurity~Food Insecurity~Food needs~Food insecure~Hunger>|Food_insecurity kind=shortage} :: $need_answer
  <$in_year, did~Did> <you~anyone at home> <{skip meals|Food_insecurity kind=shortage}~{eat less|Food_insecurity kind=shortage}~{go hungry|Food_insecurity kind=shortage}> <because money ran short~for lack of money>? :: $yes_no
  <Do you have trouble paying for~Are you ever short of~Do you need help getting> {food|Food_insecurity kind=shortage}? :: $yes_no
  <Do you <~always >have enough {food|Food_insecurity kind=shortage}<~ at home>?~Can you afford enough {to eat|Food_insecurity kind=shortage}?~{Food secure|Food_insecurity kind=shortage}~Enough {food|Food_insecurity kind=shortage}~Adequate access to {food|Food_insecurity kind=shortage}> :: $no_yes
  {Food security|Food_insecurity kind=shortage} :: <{<Secure~Adequate~High>|status=none}~{<Insecure~Low~Very low>|status=current}>
  {Hunger Vital Sign|Food_insecurity kind=shortage} :: <{<Positive~positive>|status=current}~{<Negative~negative>|status=none}>
  <Receives ~Enrolled in ~>{<SNAP~WIC~food stamps>|Food_insecurity kind=aid} :: <{$yes_word|status=current}~{$yes_word|status=current}~{$no_word|status=none}>
housing_today: |
  What is your {<living~housing> situation|Housing_insecurity}<~ today~ right now>? :: I have {<a steady place~steady housing~a stable place>|status=none}<~ to live>
  What is your {<living~housing> situation|Housing_insecurity kind=unstable}<~ today~ right now>? :: I have <a place~somewhere> to live <today~now>, but <I am~I'm> {worried|status=current} <about losing it~that I will lose it>
  What is your {<living~housing> situation|Housing_insecurity kind=homeless Living_arrangement#2 status=current#2}<~ today~ right now>? :: I {do not have|status=current} <a steady place~housing~anywhere steady> (<staying in~sleeping in> a {<shelter~car~tent>|residence=homeless#2})
  What is your {housing situation|Housing_insecurity}<~ today>? :: <I {have housing|status=none}~I {do not have|status=current kind=homeless} housing>
homeless: |
  {<Homeless~Homelessness~Currently homeless~Unhoused>|Housing_insecurity kind=homeless} :: {<$no_word~$no_word~Denies>|status=none}
  {<Homeless~Homelessness~Currently homeless~Unhoused>|Housing_insecurity kind=homeless Living_arrangement#2 residence=homeless#2} :: {$yes_word|status=current status=current#2}
  Are you <~currently >{homeless|Housing_insecurity kind=homeless}? :: {$no_word|status=none}
  Are you <~currently >{homeless|Housing_insecurity kind=homeless Living_arrangement#2 residence=homeless#2}? :: {$yes_word|status=current status=current#2}
  $in_year, <have you slept in a {shelter|Housing_insecurity kind=homeless} or outdoors~were you ever {homeless|Housing_insecurity kind=homeless}>? :: $yes_no
housing: |
  $homeless
  $homeless
  $housing_today
  <Are you worried about~Are you at risk of~Any concern about~Do you fear> {losing your <housing~home>|Housing_insecurity kind=unstable}? :: $yes_no
  $in_year, <was there a time you could not pay~were you late with~did you fall behind on> the {<rent~mortgage~rent or mortgage>|Housing_insecurity kind=unstable}? :: $yes_no
  <Are you facing {eviction|Housing_insecurity kind=unstable}?~Behind on {rent|Housing_insecurity kind=unstable}~{Eviction|Housing_insecurity kind=unstable} notice~Worried about {losing housing|Housing_insecurity kind=unstable}~{Housing instability|Housing_insecurity kind=unstable}~{Unstable housing|Housing_insecurity kind=unstable}> :: $yes_no
  {<Housing insecurity~Housing concerns~Housing needs~Housing Insecurity~Housing problems>|Housing_insecurity} :: $need_answer
  <Do you have <stable~steady~secure> {housing|Housing_insecurity}?~Stable {housing|Housing_insecurity}~Is your {housing|Housing_insecurity} secure?~Stably {housed|Housing_insecurity}> :: $no_yes
  {<Housing~Housing stability~Housing status>|Housing_insecurity} :: <{<Stable~stable~Secure~No concerns>|status=none}~{<Unstable~At risk>|status=current kind=unstable}>
transport: |
  $in_year, <has~did> <a lack of~trouble with~not having> {<transportation~transport~a ride>|Transportation_need} <kept you from~made you miss~stopped you getting to> <medical appointments~appointments, work or errands~your medicines or visits>? :: $yes_no
  <Has~Have problems with> {transportation|Transportation_need} <kept you from care~got in the way of daily life>? :: <{No|status=none}~{Yes|status=current}, <from medical visits~it has kept me from appointments~from work and errands>>
  <Do you have trouble getting~Do you need help with~Do you ever go without care for want of> {<transportation~a ride~rides>|Transportation_need}? :: $yes_no
  {<Transportation needs~Transportation barriers~Transportation issues~Transportation insecurity~Lack of transportation>|Transportation_need} :: $need_answer
  {<Transportation needs~Transportation barrier~Transport problems~Transportation concerns>|Transportation_need} :: $need_answer
  <Do you have <reliable~dependable> {transportation|Transportation_need}?~Reliable {transportation|Transportation_need}~Has {transportation|Transportation_need}~Do you have a {way to get|Transportation_need} to your visits?~Access to {transportation|Transportation_need}> :: $no_yes
  {Transportation|Transportation_need} :: <{<Reliable~Adequate~No barriers>|status=none}~{<Unreliable~No ride~Needs assistance~Lacks>|status=current}>
utilities: |
  $in_year, <has~did> <a~the> {<utility~electric~power>|Utilities_need}<~, gas or water> company <threatened to cut you off~warned of a shut-off~threatened to shut off service at your home>? :: <$yes_no~$yes_no~{Already shut off|status=current}>
  <Do you have trouble paying~Are you behind on~Do you need help with> your {<utility bills~utilities~heating bill~electric bill~energy bills>|Utilities_need}? :: $yes_no
  <Threatened with loss of {utilities|Utilities_need}~{Utility|Utilities_need} shut-off notice~{<Heat~Power~Water>|Utilities_need} disconnected~Trouble paying {utilities|Utilities_need}> :: $yes_no
  {<Utility needs~Utility concerns~Utility insecurity~Utility difficulties>|Utilities_need} :: $need_answer
  {Utilities|Utilities_need} :: <{<At risk~Needs help~Past due~Shut off>|status=current}~{<Not at risk~No concerns~No needs~Denies>|status=none}>
  <Can you keep up with your {<utility bills~heating bills>|Utilities_need}?~Able to pay {utilities|Utilities_need}~Working {utilities|Utilities_need}~Are your {utilities|Utilities_need} all on and paid?> :: $no_yes
money: |
  How <hard~difficult> is it <~for you >to {<pay for~afford>|Financial_strain} <the basics~basic needs~the very basics, such as food, housing, care and heat~everyday essentials>? :: $how_hard
  Difficulty of {Paying Living Expenses|Financial_strain} :: $how_hard
  {<Financial strain~Financial concerns~Financial stress~Financial hardship~Financial Resource Strain~Money problems~Financial barriers>|Financial_strain} :: $need_answer
  {<Financial strain~Financial difficulties~Money worries~Debt>|Financial_strain} :: $need_answer
  <Do you have trouble {making ends meet|Financial_strain}?~$in_year, did you skip <medicines~a doctor's visit> because of {cost|Financial_strain}?~Do you struggle to {pay your bills|Financial_strain}?~Trouble {affording medications|Financial_strain}> :: $yes_no
  <Can you {afford|Financial_strain} your <medicines~prescriptions>?~Is your {income|Financial_strain} enough for your needs?~Able to {afford medications|Financial_strain}~{Financially stable|Financial_strain}> :: $no_yes
abuse_answer: |
  <{$yes_word|status=current status=yes#2}~{<$no_word~$no_word~Denies>|status=none status=no#2}>
abuse_scale: |
  <{Never|status=none status=no#2}<~ (1)>~{Never|status=none status=no#2}<~ (1)>~<{Sometimes|status=current status=yes#2}<~ (3)>~{Fairly often|status=current status=yes#2}<~ (4)>~{Frequently|status=current status=yes#2}<~ (5)>>>
hurt: |
  How often does <anyone, family and friends included,~someone close to you> {<physically hurt~hit>|Safety_concern Prior_trauma#2 kind=physical#2} you? :: $abuse_scale
  How often does your partner {<physically hurt~hit>|Safety_concern Prior_trauma#2 kind=domestic_violence#2} you? :: $abuse_scale
insulted: |
  How often does <anyone, family and friends included,~someone close to you> {<insult~belittle~scream>|Safety_concern Prior_trauma#2 kind=psychological#2} or <put you down~swear at you>? :: $abuse_scale
threatened: |
  How often does <anyone, family and friends included,~your partner~someone at home> {threaten|Safety_concern} <you with harm~to hurt you>? :: <{Never|status=none}<~ (1)>~{<Sometimes~Fairly often~Frequently>|status=current}>
safe: |
  Do you {feel safe|Safety_concern} <at home~in your home~in your relationship~where you live>? :: $no_yes
  Do you feel physically and emotionally {safe|Safety_concern} <at home~where you are living>? :: $no_yes
  <{Feels safe|Safety_concern} at home~{Safe|Safety_concern} at home~{Feels safe|Safety_concern} in relationship> :: $no_yes
safety: |
  $safe
  $safe
  <$in_year, have you been~Are you> {afraid|Safety_concern} of <your partner or an ex~anyone at home~a partner>? :: $yes_no
  <Do you {feel unsafe|Safety_concern} <at home~in your daily life>?~Is anyone {<threatening~controlling>|Safety_concern} you?~{Feels unsafe|Safety_concern} at home> :: $yes_no
  {<Safety concerns~Interpersonal safety concerns~Personal safety concerns>|Safety_concern}<~ at home> :: $need_answer
  {<Domestic violence~Intimate partner violence~IPV~Domestic abuse~DV>|Safety_concern Prior_trauma#2 kind=domestic_violence#2} :: $abuse_answer
  $in_year, has a partner <{hit|Safety_concern Prior_trauma#2 kind=domestic_violence#2}, kicked or hurt you~{hurt|Safety_concern Prior_trauma#2 kind=domestic_violence#2} you>? :: $abuse_answer
  <$hurt~$insulted~$threatened>
isolation: |
  How often do you feel {<lonely~isolated~alone~cut off>|Social_isolation}<~ or left out~ from those around you>? :: $how_lonely
  How often do you {<see or talk~talk~speak>|Social_isolation} to people <you are close to~who matter to you>? :: <{Less than once|status=current} a week~{<3 to 5 times~More than 5 times~5 or more times>|status=none} a week>
  {<Social isolation~Loneliness~Socially isolated~Lonely~Social Isolation>|Social_isolation} :: $need_answer
  Do you <often ~>feel {<lonely~isolated>|Social_isolation}? :: $yes_no
  <Do you have {someone to call|Social_isolation} <for help~in a crisis>?~Do you have enough {support|Social_isolation} from family or friends?~Has {social support|Social_isolation}~Adequate {support system|Social_isolation}> :: $no_yes
  {<Social support~Support system~Social supports>|Social_isolation} :: <{<Good~Strong~Adequate~Family and friends>|status=none}~{<None~Poor~Limited~No one>|status=current}>
need: |
  <$food~$housing~$housing~$transport~$utilities~$money~$safety~$isolation>
dated: |
  <($date)~($date)~>
risk: |
  <{<High Risk~Medium Risk>|status=current}~{Low Risk|status=none}~{Low Risk|status=none}~Unknown~Patient Declined> $dated
ticked_needs: |
  <{<Food~Groceries>|Food_insecurity status=current kind=shortage}~~> <{Housing|Housing_insecurity#2 status=current#2}~{Rent|Housing_insecurity#2 status=current#2 kind=unstable#2}~~~> <{<Utilities~Heat~Electricity>|Utilities_need#3 status=current#3}~~> <Clothing~Child care~~~> <{Transportation|Transportation_need#4 status=current#4}~~> <{<Finances~Paying bills~Debt>|Financial_strain#5 status=current#5}~~~> <Phone~Legal aid~~~>
