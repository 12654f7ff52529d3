# Questions and labels about each need, in both senses: Yes means that the need is `met`, or that it is `unmet`.
met_question: |
  <$food_met_question~$housing_met_question~$transport_met_question~$utilities_met_question~$money_met_question~$safety_met_question~$isolation_met_question>
met_label: |
  <$food_met_label~$housing_met_label~$transport_met_label~$utilities_met_label~$money_met_label~$safety_met_label~$isolation_met_label>
unmet_question: |
  <$food_unmet_question~$housing_unmet_question~$transport_unmet_question~$utilities_unmet_question~$money_unmet_question~$safety_unmet_question~$isolation_unmet_question>
unmet_label: |
  <$food_unmet_label~$housing_unmet_label~$transport_unmet_label~$utilities_unmet_label~$money_unmet_label~$safety_unmet_label~$isolation_unmet_label>
food_met_question: |
  Is there enough {food|Food_insecurity kind=shortage} in the house?
  Do you get enough {to eat|Food_insecurity kind=shortage} every day?
  Can you buy the {groceries|Food_insecurity kind=shortage} you need?
  Does your {food|Food_insecurity kind=shortage} last to the end of the month?
  Are you able to {feed your family|Food_insecurity kind=shortage}?
  Can you afford three {meals|Food_insecurity kind=shortage} a day?
  Does everyone at home have plenty {to eat|Food_insecurity kind=shortage}?
  Are you confident that you will have {food|Food_insecurity kind=shortage} next week?
  Do you have a dependable source of {meals|Food_insecurity kind=shortage}?
  Is your {food|Food_insecurity kind=shortage} budget sufficient?
  Can you usually put {food|Food_insecurity kind=shortage} on the table?
  $in_year, did you always have money for {groceries|Food_insecurity kind=shortage}?
  Thinking of everyone who eats at your table, has there been enough {food|Food_insecurity kind=shortage} for all of them on every day of the past month?
  Once the other bills have been paid, is there still enough left over to buy the {food|Food_insecurity kind=shortage} that your household needs?
  Enough {to eat|Food_insecurity kind=shortage}?
food_met_label: |
  Has enough {food|Food_insecurity kind=shortage}
  Able to afford {groceries|Food_insecurity kind=shortage}
  Sufficient {food|Food_insecurity kind=shortage} at home
  {Food|Food_insecurity kind=shortage} needs met
  Reliable access to {meals|Food_insecurity kind=shortage}
  Can obtain {food|Food_insecurity kind=shortage}
food_unmet_question: |
  Do you run out of {food|Food_insecurity kind=shortage}?
  Is it hard to buy {groceries|Food_insecurity kind=shortage}?
  Do you ever go to bed {hungry|Food_insecurity kind=shortage} for lack of money?
  Does your {food|Food_insecurity kind=shortage} run short before the month ends?
  Are you struggling to {feed your family|Food_insecurity kind=shortage}?
  Have you had to {skip meals|Food_insecurity kind=shortage} to save money?
  Does anyone at home go without enough {to eat|Food_insecurity kind=shortage}?
  Are you worried about having {food|Food_insecurity kind=shortage} next week?
  Do you lack a dependable source of {meals|Food_insecurity kind=shortage}?
  Are {groceries|Food_insecurity kind=shortage} more than you can afford?
  Is putting {food|Food_insecurity kind=shortage} on the table a problem?
  $in_year, were you ever without money for {groceries|Food_insecurity kind=shortage}?
  Thinking of everyone who eats at your table, has there been a day in the past month when there was too little {food|Food_insecurity kind=shortage} for all of them?
  Once the other bills have been paid, do you find that too little is left over to buy the {food|Food_insecurity kind=shortage} that your household needs?
  Short of {food|Food_insecurity kind=shortage}?
food_unmet_label: |
  Not enough {food|Food_insecurity kind=shortage}
  Unable to afford {groceries|Food_insecurity kind=shortage}
  Runs out of {food|Food_insecurity kind=shortage}
  Unmet {food|Food_insecurity kind=shortage} needs
  Difficulty getting {meals|Food_insecurity kind=shortage}
  Needs help with {food|Food_insecurity kind=shortage}
housing_met_question: |
  Do you have a steady {place to live|Housing_insecurity}?
  Is your {housing|Housing_insecurity} stable?
  Do you have a permanent {place to stay|Housing_insecurity}?
  Can you keep up with the {rent|Housing_insecurity kind=unstable}?
  Are you able to pay your {mortgage|Housing_insecurity kind=unstable} on time?
  Is your {rent|Housing_insecurity kind=unstable} paid up?
  Are you confident that you can {keep your home|Housing_insecurity kind=unstable}?
  Is your {living situation|Housing_insecurity} secure?
  Can you count on your {housing|Housing_insecurity} for the next year?
  Do you have a regular {place to sleep|Housing_insecurity}?
  Are your {housing|Housing_insecurity} needs being met?
  $in_year, have you always had steady {housing|Housing_insecurity}?
  Looking ahead over the next few months, do you expect to have a settled {place to live|Housing_insecurity} that you can stay in for as long as you wish?
  Taking into account what comes in and what goes out each month, have you been able to pay the {rent|Housing_insecurity kind=unstable} in full and on time?
  Secure {housing|Housing_insecurity}?
housing_met_label: |
  Has steady {housing|Housing_insecurity}
  Able to pay {rent|Housing_insecurity kind=unstable}
  {Housing|Housing_insecurity} secure
  {Housing|Housing_insecurity} needs met
  Permanent {housing|Housing_insecurity}
  Current on {mortgage|Housing_insecurity kind=unstable}
housing_unmet_question: |
  Are you without a steady {place to live|Housing_insecurity}?
  Is your {housing|Housing_insecurity} uncertain?
  Do you need help finding a {place to stay|Housing_insecurity}?
  Are you behind with the {rent|Housing_insecurity kind=unstable}?
  Have you missed a {mortgage|Housing_insecurity kind=unstable} payment?
  Has your landlord threatened {eviction|Housing_insecurity kind=unstable}?
  Are you afraid that you cannot {keep your home|Housing_insecurity kind=unstable}?
  Is your {living situation|Housing_insecurity} insecure?
  Could you lose your {housing|Housing_insecurity} this year?
  Do you struggle to find a {place to sleep|Housing_insecurity}?
  Do you have any {housing|Housing_insecurity} worries?
  $in_year, has {housing|Housing_insecurity} been a problem for you?
  Looking ahead over the next few months, are you concerned that you might be left without a settled {place to live|Housing_insecurity} for you and your family?
  Taking into account what comes in and what goes out each month, has there been a time when you could not pay the {rent|Housing_insecurity kind=unstable} in full?
  Trouble with {housing|Housing_insecurity}?
housing_unmet_label: |
  Lacks steady {housing|Housing_insecurity}
  Unable to pay {rent|Housing_insecurity kind=unstable}
  {Housing|Housing_insecurity} at risk
  Unmet {housing|Housing_insecurity} needs
  Needs help with {housing|Housing_insecurity}
  Behind on {mortgage|Housing_insecurity kind=unstable}
transport_met_question: |
  Do you have a reliable {way to get|Transportation_need} to appointments?
  Can you get a {ride|Transportation_need} when you need one?
  Is your {transportation|Transportation_need} dependable?
  Do you have a {way to travel|Transportation_need} to the clinic?
  Are you able to arrange {transport|Transportation_need} to the pharmacy?
  Can you afford the {bus fare|Transportation_need} to come here?
  Is there someone who can {drive you|Transportation_need} to treatment?
  Can you count on a {ride|Transportation_need} to your next visit?
  Are your {transportation|Transportation_need} needs met?
  Is it easy to find {transport|Transportation_need} to the doctor?
  Do you have a working {car|Transportation_need} or another way to reach us?
  $in_year, have you always had {transportation|Transportation_need} for your care?
  Whether by car, by bus or with help from someone else, do you have a dependable {way to get|Transportation_need} to your medical visits and back home again?
  When you need to go to the doctor, the pharmacy or the store, are you usually able to find {transportation|Transportation_need} without much difficulty?
  Reliable {ride|Transportation_need}?
transport_met_label: |
  Has a {ride|Transportation_need} to visits
  Able to arrange {transport|Transportation_need}
  {Transportation|Transportation_need} available
  {Transportation|Transportation_need} needs met
  Dependable {transport|Transportation_need}
  Adequate {transportation|Transportation_need}
transport_unmet_question: |
  Are you without a {way to get|Transportation_need} to appointments?
  Is it hard to get a {ride|Transportation_need} when you need one?
  Is your {transportation|Transportation_need} unreliable?
  Do you need a {ride|Transportation_need} to the clinic?
  Does {transport|Transportation_need} stop you from collecting prescriptions?
  Is the {bus fare|Transportation_need} more than you can manage?
  Have you cancelled a visit because no one could {drive you|Transportation_need}?
  Are you worried about a {ride|Transportation_need} to your next visit?
  Do you have unmet {transportation|Transportation_need} needs?
  Is finding {transport|Transportation_need} to the doctor a problem?
  Has having no {car|Transportation_need} kept you from care?
  $in_year, were you ever stranded without {transportation|Transportation_need}?
  Whether by car, by bus or with help from someone else, do you find it difficult to find a {way to get|Transportation_need} to your medical visits and back home again?
  When you need to go to the doctor, the pharmacy or the store, do you ever have to put it off because you have no {transportation|Transportation_need}?
  Need a {ride|Transportation_need}?
transport_unmet_label: |
  No {ride|Transportation_need} to visits
  Unable to arrange {transport|Transportation_need}
  {Transportation|Transportation_need} is a barrier
  Needs help with {transportation|Transportation_need}
  Unreliable {transport|Transportation_need}
  Lacks {transportation|Transportation_need}
utilities_met_question: |
  Can you keep up with the {electric bill|Utilities_need}?
  Are your {utilities|Utilities_need} paid up?
  Can you afford to {heat|Utilities_need} your home?
  Do you have working {heat|Utilities_need} and lights?
  Are you able to pay for {gas|Utilities_need} and water?
  Is your {power|Utilities_need} on and the account in good standing?
  Can you manage your {energy bills|Utilities_need}?
  Do you have enough money for {utilities|Utilities_need}?
  Are you up to date on the {water bill|Utilities_need}?
  Have you been able to keep the {lights on|Utilities_need}?
  Are your {utility|Utilities_need} needs met?
  $in_year, did you pay every {utility bill|Utilities_need} on time?
  Even in the coldest and the hottest months of the year, are you able to pay what it costs to keep the {utilities|Utilities_need} running in your home?
  Thinking about the place where you live now, have you been able to keep the {electricity|Utilities_need} connected and paid for all through the past year?
  {Utilities|Utilities_need} okay?
utilities_met_label: |
  Keeps up with {utility bills|Utilities_need}
  Able to afford {heating|Utilities_need}
  {Utilities|Utilities_need} paid
  {Utility|Utilities_need} needs met
  Has working {utilities|Utilities_need}
  Current on {electric bill|Utilities_need}
utilities_unmet_question: |
  Have you fallen behind on the {electric bill|Utilities_need}?
  Are your {utilities|Utilities_need} overdue?
  Is it a struggle to {heat|Utilities_need} your home?
  Are you going without {heat|Utilities_need} or lights?
  Do you have trouble paying for {gas|Utilities_need} and water?
  Has your {power|Utilities_need} been cut off?
  Are your {energy bills|Utilities_need} too much for you?
  Do you run short of money for {utilities|Utilities_need}?
  Do you owe on the {water bill|Utilities_need}?
  Is it hard to keep the {lights on|Utilities_need}?
  Have you had a {shut-off notice|Utilities_need}?
  $in_year, did you miss paying a {utility bill|Utilities_need}?
  In the coldest or the hottest months of the year, do you ever find that you cannot pay what it costs to keep the {utilities|Utilities_need} running in your home?
  Thinking about the place where you live now, has anyone told you that the {electricity|Utilities_need} would be disconnected because of an unpaid bill?
  {Utilities|Utilities_need} overdue?
utilities_unmet_label: |
  Behind on {utility bills|Utilities_need}
  Unable to afford {heating|Utilities_need}
  {Utilities|Utilities_need} past due
  Unmet {utility|Utilities_need} needs
  Without {electricity|Utilities_need}
  Needs help with {electric bill|Utilities_need}
money_met_question: |
  Do you have enough {money|Financial_strain} to get by?
  Can you {make ends meet|Financial_strain}?
  Are you able to {pay your bills|Financial_strain}?
  Does your {income|Financial_strain} cover your expenses?
  Are you managing {financially|Financial_strain}?
  Can you {afford|Financial_strain} your copays?
  Are your {finances|Financial_strain} in good shape?
  Do you feel {financially secure|Financial_strain}?
  Is there {money|Financial_strain} left at the end of the month?
  Can you keep up with your {medical bills|Financial_strain}?
  Are you comfortable with your {financial situation|Financial_strain}?
  $in_year, could you always {afford|Financial_strain} your care?
  Adding up everything that your household brings in, is there usually enough {money|Financial_strain} to cover the things that you need from one month to the next?
  When the doctor prescribes a medicine or orders a test, are you generally able to meet the {cost|Financial_strain} without giving up something else?
  Enough {money|Financial_strain}?
money_met_label: |
  Able to {pay bills|Financial_strain}
  Adequate {income|Financial_strain}
  {Financially secure|Financial_strain}
  Can {afford|Financial_strain} care
  Sufficient {funds|Financial_strain}
  Managing {financially|Financial_strain}
money_unmet_question: |
  Do you run out of {money|Financial_strain}?
  Is it hard to {make ends meet|Financial_strain}?
  Are you unable to {pay your bills|Financial_strain}?
  Does your {income|Financial_strain} fall short of your expenses?
  Are you struggling {financially|Financial_strain}?
  Are copays more than you can {afford|Financial_strain}?
  Are your {finances|Financial_strain} a source of worry?
  Are you in {debt|Financial_strain} that you cannot repay?
  Is {money|Financial_strain} tight at the end of the month?
  Are you behind on your {medical bills|Financial_strain}?
  Are you troubled by your {financial situation|Financial_strain}?
  $in_year, did you delay care that you could not {afford|Financial_strain}?
  Adding up everything that your household brings in, is there often too little {money|Financial_strain} to cover the things that you need from one month to the next?
  When the doctor prescribes a medicine or orders a test, do you ever have to go without it because the {cost|Financial_strain} is too high?
  {Money|Financial_strain} worries?
money_unmet_label: |
  Unable to {pay bills|Financial_strain}
  Inadequate {income|Financial_strain}
  {Financially strained|Financial_strain}
  Cannot {afford|Financial_strain} care
  Insufficient {funds|Financial_strain}
  Struggling {financially|Financial_strain}
safety_met_question: |
  Do you {feel safe|Safety_concern} with your partner?
  Are you {safe|Safety_concern} at home?
  Is your home free from {violence|Safety_concern}?
  Do you {feel secure|Safety_concern} with the people you live with?
  Is it {safe|Safety_concern} for you to go home today?
  Are you free of {threats|Safety_concern} from those close to you?
  Do you {feel safe|Safety_concern} around your family?
  Is your relationship a {safe|Safety_concern} one?
  Do you {feel safe|Safety_concern} with your caregiver?
  Can you disagree with your partner and still {feel safe|Safety_concern}?
  Are you and your children {safe|Safety_concern} where you stay?
  $in_year, have you always {felt safe|Safety_concern} at home?
  Thinking about everyone who lives with you or comes to your home, do you {feel safe|Safety_concern} with all of them, by day and by night?
  We ask all of our patients this in private: would you say that you {feel safe|Safety_concern} and respected in your closest relationships?
  {Safe|Safety_concern} at home?
safety_met_label: |
  {Feels safe|Safety_concern} with partner
  {Safe|Safety_concern} to return home
  Reports {feeling safe|Safety_concern}
  Home free of {violence|Safety_concern}
  {Safe|Safety_concern} in current relationship
  Patient {feels safe|Safety_concern}
safety_unmet_question: |
  Do you {feel unsafe|Safety_concern} with your partner?
  Are you in {danger|Safety_concern} at home?
  Does anyone at home {frighten|Safety_concern} you?
  Are you {scared|Safety_concern} of someone you live with?
  Are you {afraid|Safety_concern} to go home today?
  Have you had {threats|Safety_concern} from someone close to you?
  Do you {feel threatened|Safety_concern} by a family member?
  Is anyone {stalking|Safety_concern} you?
  Does your caregiver make you {feel unsafe|Safety_concern}?
  Do you {fear|Safety_concern} what your partner might do?
  Do you worry about your {safety|Safety_concern} at home?
  $in_year, have you ever {felt unsafe|Safety_concern} at home?
  Thinking about everyone who lives with you or comes to your home, is there anyone who makes you {feel unsafe|Safety_concern}, by day or by night?
  We ask all of our patients this in private: is there someone in your life whom you are {afraid|Safety_concern} of, or who you think might harm you?
  {Unsafe|Safety_concern} at home?
safety_unmet_label: |
  {Feels unsafe|Safety_concern} with partner
  {Afraid|Safety_concern} to return home
  Reports {feeling threatened|Safety_concern}
  {Fearful|Safety_concern} of partner
  In {danger|Safety_concern} at home
  Concern for personal {safety|Safety_concern}
isolation_met_question: |
  Do you have {someone to talk|Social_isolation} to?
  Is there anyone you can {rely on|Social_isolation}?
  Do you have {friends|Social_isolation} or family you see often?
  Do you feel {connected|Social_isolation} to other people?
  Is there someone you can {turn to|Social_isolation} when things go wrong?
  Do you get the {support|Social_isolation} you need?
  Do you have enough {company|Social_isolation}?
  Does anyone {check on|Social_isolation} you?
  Do you have a person to {confide in|Social_isolation}?
  Are you happy with your {social contact|Social_isolation}?
  Can you {count on|Social_isolation} someone for help?
  $in_year, have you had regular {contact with others|Social_isolation}?
  If you were ill in bed for a few days and needed a hand, is there a friend, a neighbor or a relative you could {call on|Social_isolation}?
  Thinking about the people in your life, near or far, do you feel that you have as much {companionship|Social_isolation} as you would like?
  Good {support|Social_isolation}?
isolation_met_label: |
  Has {someone to call|Social_isolation}
  {Socially connected|Social_isolation}
  {Support|Social_isolation} available
  Has a {confidant|Social_isolation}
  Regular {social contact|Social_isolation}
  Feels {supported|Social_isolation}
isolation_unmet_question: |
  Do you lack {someone to talk|Social_isolation} to?
  Are you without anyone to {rely on|Social_isolation}?
  Do you feel that you have no {friends|Social_isolation}?
  Do you feel {cut off|Social_isolation} from other people?
  Do you feel {alone|Social_isolation} when things go wrong?
  Do you need more {support|Social_isolation} from others than you get?
  Do you lack {companionship|Social_isolation}?
  Do days go by with {no one|Social_isolation} to speak to?
  Is {loneliness|Social_isolation} a problem for you?
  Do you have too little {social contact|Social_isolation}?
  Do you often feel {left out|Social_isolation}?
  $in_year, have you felt {isolated|Social_isolation}?
  If you were ill in bed for a few days and needed a hand, would you be left with {nobody|Social_isolation} at all whom you could ask?
  Thinking about the people in your life, near or far, do you find that you feel {lonely|Social_isolation} for much of the time?
  {Lonely|Social_isolation}?
isolation_unmet_label: |
  Has {no one|Social_isolation} to call
  {Socially withdrawn|Social_isolation} and lonely
  Lacks {support|Social_isolation}
  Feels {alone|Social_isolation}
  Little {social contact|Social_isolation}
  Reports {loneliness|Social_isolation}
either_sense: |
  <$met_question~$met_question~$met_label> :: $no_yes
  <$unmet_question~$unmet_question~$unmet_label> :: $yes_no
leaflet_question: |
  <$met_question~$unmet_question~$unmet_question~$unmet_question>
  <$met_question~$unmet_question~$unmet_question~Do you smoke?~Want to quit vaping?~Worried about your drinking?~Out of work?>
offer: |
  <Call~Text~Ring~Dial> <211~555-01<10..99>~1-800-555-01<10..99>><.~ today.~ for free, private help.~, day or night.>
  <We can help.~Help is available.~You are not alone.~Talk to us.~Ask at the front desk.~Our navigators can help.~Scan the code to learn more.~You may qualify for assistance.~Tell your nurse.~Drop in on Tuesdays.>
blank: |
  <____~__________~***~[ ]~[   ]~--~N/A~n/a~...~?~( )~[blank]~TBD~not stated>
blank_label: |
  <Occupation~Occupation~Employer~Employer~Employer name~Job title~Employment status~Place of work~Occupation/Employer~Retired>
  <Tobacco~Smoking status~Packs per day~Quit date~Alcohol~Drinks per week~Drug use~Lives with~Housing~School~Transportation~Support person>
counted: |
  How many {<drinks~alcoholic drinks>|Alcohol} <~do you have >{<per week~a week~per day~in a typical week>|frequency}? :: {<<1..9>~<1..20>~1-2~3-4>|status=current amount}
  How many {<drinks~alcoholic drinks>|Alcohol} <~do you have ><per week~a week~per day~in a typical week>? :: {<0~0~0~None~zero>|status=none}
  <{<Drinks~Alcoholic drinks~Alcohol units>|Alcohol} {per week|frequency} :: {<1..24>|status=current amount}~{<Drinks~Alcoholic drinks~Alcohol units>|Alcohol} per week :: {0|status=none}>
  How many {cigarettes|Tobacco form=smoked} <~do you smoke >{<per day~a day~each day>|frequency}? :: {<<1..9>~<1..40>~5-10>|status=current amount}
  How many {cigarettes|Tobacco form=smoked} <~do you smoke ><per day~a day~each day>? :: {<0~0~0~None~zero>|status=none}
  <{<Cigarettes~Cigs~Packs>|Tobacco form=smoked} {per day|frequency} :: {<1..3>|status=current amount}~{<Cigarettes~Cigs~Packs>|Tobacco form=smoked} per day :: {0|status=none}>
