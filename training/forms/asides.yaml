# Facts told in passing, terse lists, and sentences about a partner.
aside: |
  $work_aside
  $work_aside
  $drink_aside
  $tobacco_aside
  <$recovery_aside~$drug_aside>
person: |
  <<24..66>-year-old~<24..66> yo~<24..66> y/o>
elder: |
  <62..90><-year-old~ yo>
complaint: |
  <<two~three~six> <days~weeks~months> of~worsening~new~intermittent~recurrent~persistent> $symptom
presents: |
  <presents with~is seen for~p/w~was referred for~comes in with~reports> $complaint
clause: |
  <$finding~$finding~$he $next_step~the $symptom is <better~no better~worse at night>>
opening: |
  <$he $presents~$finding~$he has $condition>
a_job: |
  a {$job|occupation}
at_work: |
  <at~at~in> a {$workplace|occupation}
work_aside: |
  $person with $condition, who {<runs~owns~manages>|Employment status=employed} a {$workplace|occupation}, with $complaint.
  $symptom is worse during $his {shifts|Employment status=employed} as $a_job, and $clause.
  {<Full time~Part time~Full-time~Nights>|Employment status=employed} $at_work.
  $person {$job|Employment status=employed occupation} with $condition who $presents.
  $person {$job|Employment status=employed occupation}, <previously well~right-handed~known $condition>, $presents.
  $he first noticed the $symptom at $his {job|Employment status=employed} $at_work, and $clause.
  $opening, which makes $his {work|Employment status=employed} as $a_job difficult.
  $he is on $his feet all day as a {$job|Employment status=employed occupation} and has $complaint.
  $finding, so $he can go back to $his {job|Employment status=employed} as $a_job on Monday.
  the patient, a {$job|Employment status=employed occupation} with $condition, $next_step.
  thank you for seeing this {$job|Employment status=employed occupation}, who has had $complaint.
  I reviewed this pleasant $person {$job|Employment status=employed occupation} today, and $clause.
  $he still {puts in|Employment status=employed} <20..60> hours a week $at_work despite the $symptom.
  $he needs a note for $his {employer|Employment status=employed}, a {$workplace|occupation}, as the $symptom persists.
  $he often misses the noon dose because $he {works|Employment status=employed} doubles $at_work.
  $complaint since $he {started|Employment status=employed} as $a_job in $month; $clause.
  $he {earns $his living|Employment status=employed} as $a_job and worries about the $symptom.
  $opening; by day $he is a {$job|Employment status=employed occupation}.
  $he came straight from $his {shift|Employment status=employed} at the {$workplace|occupation} with $complaint.
  $he was recently {<promoted~hired>|Employment status=employed} at the {$workplace|occupation}, and $clause.
  $person {self-employed|Employment status=employed} {$job|occupation} with $complaint.
  $he {moonlights|Employment status=employed} as $a_job, sleeps little and $presents.
  $he is on light {duties|Employment status=employed} at the {$workplace|occupation} until the $symptom settles.
  as a busy {$job|Employment status=employed occupation}, $he would like to put off surgery, and $clause.
  $he {co-owns|Employment status=employed} a {$workplace|occupation} and $presents.
  $he {picks up shifts|Employment status=employed} $at_work when the $symptom allows.
  $he has been a {$job|Employment status=employed occupation} {$years|duration} and never had $symptom before.
  $opening, and $he asks for late visits since $he {temps|Employment status=employed} as $a_job.
  $he is {employed|Employment status=employed} by a {$workplace|occupation}, where the $symptom began.
  {$job|Employment status=employed occupation}, <married~two children~widowed>, $presents.
  $he is off this week from $his {post|Employment status=employed} as $a_job with $complaint.
  $he {freelances|Employment status=employed} as $a_job, and $clause.
  $he {was|Employment status=unemployed} $a_job until the $workplace <shut~closed~folded>, and $clause.
  $person with $condition, {let go|Employment status=unemployed} from the {$workplace|occupation} {in $month|history}, $presents.
  the $symptom began after $he was {<made redundant~laid off~fired>|Employment status=unemployed} from a {$workplace|occupation}.
  $person {<out-of-work~unemployed~jobless>|Employment status=unemployed} {$job|occupation} with $complaint.
  $he had to {give up work|Employment status=unemployed} as $a_job because of $symptom, and $clause.
  $opening; $he has been {job hunting|Employment status=unemployed} since the $workplace closed.
  $he {lost|status=unemployed} $his {job|Employment} $at_work last month, and $clause.
  $person {former|Employment status=unemployed} {$job|occupation} with $condition, who $presents.
  {<ret.~Ret.~retd~Retired>|Employment status=retired} {$job|occupation}<.~, $presents.>
  $elder {<ret.~retired>|Employment status=retired} {$job|occupation} with $condition and $complaint.
  $he put in {<20..42> years|duration} at the {$workplace|occupation} before $his {pension|Employment status=retired}, and $clause.
  since {retiring|Employment status=retired} from the {$workplace|occupation} $he has had $complaint.
  $opening; $he took early {retirement|Employment status=retired} from a {$workplace|occupation} {$ago|history}.
  $he was $a_job {for <20..40> years|duration}, is now {<retired~a pensioner>|Employment status=retired}, and $presents.
  $he sold $his {$workplace|occupation} and {retired|Employment status=retired}, and $clause.
  $elder, once $a_job and long {retired|Employment status=retired}, $next_step.
  $person, now on {<disability~SSDI>|Employment status=on_disability} for $condition, $presents.
  $he is a {stay-at-home parent|Employment status=homemaker} and $his {$spouse|experiencer=other#2} {works|Employment#2 status=employed#2} as a {$job|occupation#2}.
  $he {stays home|Employment status=homemaker} with the <twins~kids~baby> while $his {$spouse|experiencer=other#2} {runs|Employment#2 status=employed#2} a {$workplace|occupation#2}.
  $person {<homemaker~full-time parent>|Employment status=homemaker}, {married|experiencer=other#2} to a {$job|Employment#2 status=employed#2 occupation#2}, with $complaint.
  {mom|experiencer=caregiver} {stays home|Employment status=homemaker} with the children; {dad|experiencer=caregiver#2} is a {$job|Employment#2 status=employed#2 occupation#2}.
  {father|experiencer=caregiver} is a {stay-at-home dad|Employment status=homemaker} and {mother|experiencer=caregiver#2} {works|Employment#2 status=employed#2} at a {$workplace|occupation#2}.
  $his {$spouse|experiencer=other}, a {$job|Employment status=employed occupation}, noticed the $symptom first.
  $he came alone as $his {$spouse|experiencer=other} is on {shift|Employment status=employed} at the {$workplace|occupation}; $clause.
  $his {<daughter~son~sister>|experiencer=other}, who {manages|Employment status=employed} a {$workplace|occupation}, sorts the pills, and $clause.
  <5..12>-year-old with $symptom, brought by $his {<mother~father>|experiencer=caregiver}, a {$job|Employment status=employed occupation}.
  <5..12>-year-old who wants to be a $job<~ when $he grows up>, here for $symptom.
  $he <hopes to become~dreams of being~dressed up as> a $job, and $clause.
  the $symptom began while $he was <visiting~walking past~parked outside> a $workplace, and $clause.
  $he had to <call~see~wait for> a <plumber~locksmith~lawyer~courier~mechanic> that day and missed the dose; $clause.
some_drinks: |
  {<two~three~2-3~a few~a couple of~4~six>|amount} {$counted_drink+s|Alcohol status=current substance}
  {<a~one>|amount} {$counted_drink|Alcohol status=current substance}
  {$measure|amount} of {$poured_drink|Alcohol status=current substance}
  {$spirit_measure|amount} of {$spirit|Alcohol status=current substance}
regularly: |
  {<most nights~every evening~daily~on weekends~on Fridays~nightly~now and then~once a month>|frequency}
per: |
  {<a day~a night~a week~per week~per day~a month>|frequency}
drink_aside: |
  $he has {the odd|frequency} {<$counted_drink~$spirit~sherry>|Alcohol status=current substance}<.~, and $clause.>
  <about~roughly~around> {<4..60>|amount} {units|Alcohol status=current} {a week|frequency}<.~; $clause.>
  $opening, and has $some_drinks $regularly.
  $person with $condition who <enjoys~admits to~puts away~gets through> $some_drinks $regularly and $presents.
  the $symptom is worse after $his {<nightly~evening~usual>|frequency} {<$counted_drink~$poured_drink>|Alcohol status=current substance}.
  $some_drinks $regularly.
  $he unwinds with $some_drinks $regularly, and $clause.
  $he is <partial to~fond of> {$poured_drink|Alcohol status=current substance}, and $clause.
  $he has cut down to $some_drinks $regularly since the $symptom began.
  $he washes $his pills down with {$poured_drink|Alcohol status=current substance} $regularly.
  $finding, though $he is still having $some_drinks $regularly.
  $he splits a {<six-pack~12-pack~case>|Alcohol status=current amount} with friends $regularly and $presents.
  $he <sips~nurses~allows $him+self> a {$counted_drink|Alcohol status=current substance} {<with dinner~at weddings~on holidays>|frequency}.
  $he fell after $some_drinks last night and $presents.
  $he needs $some_drinks to get to sleep, and $clause.
  {$poured_drink|Alcohol status=current substance} {<2..5> nights a week|frequency}; $clause.
  $he has {<2..8>|amount} {pints|Alcohol status=current} at the pub $regularly, and $clause.
  $he {never|status=never} touches {<booze~liquor~the bottle>|Alcohol}, and $clause.
  $he switched from {$spirit|Alcohol substance} to {$poured_drink|substance} and {still|status=current} has some $regularly.
  $he has <a ginger ale~a root beer~an iced tea~a Red Bull~a Gatorade~a latte~a smoothie~a Dr Pepper~a kombucha> <most nights~daily~with dinner>, and $clause.
  $he gets <10..40> units of <glargine~insulin~Lantus> <a day~nightly>, and $clause.
  $person with $condition, good for $some_drinks $regularly, who $presents.
  $he puts the $symptom down to the {$poured_drink|Alcohol status=current substance} that $he has $regularly.
  $he takes $some_drinks {before bed|frequency}, and $clause.
  $he <downs~knocks back~polishes off> $some_drinks $per and $presents.
  $he <likes~pours> a {$counted_drink|Alcohol status=current substance} {after dinner|frequency}; $clause.
  $opening; usual intake is $some_drinks $per.
  $he averages $some_drinks $per, and $clause.
  $he keeps to $some_drinks $per because of the $symptom.
  I urged $him again to cut back on $his {$poured_drink|Alcohol status=current substance}, as $finding.
  $he starts {each morning|frequency} with {$spirit|Alcohol status=current substance} to steady $his hands.
  $he has no more than $some_drinks $per, and $clause.
  $person with $complaint after a {weekend|frequency} of {$counted_drink+s|Alcohol status=current substance}.
  {$counted_drink+s|Alcohol status=current substance} {<x2~x3~2-3~4-5>|amount}{</wk~/day~/night>|frequency}; $clause.
  $he owns up to {<10..70>|amount} {units|Alcohol status=current} {<weekly~most weeks>|frequency} and $presents.
  $he goes out for {$counted_drink+s|Alcohol status=current substance} $regularly, and $clause.
  $finding, even with $some_drinks $per.
  $his one vice is {$poured_drink|Alcohol status=current substance}, and $clause.
  $he {rarely|frequency} has a {$counted_drink|Alcohol status=current substance}, and $clause.
  $he is up to $some_drinks $per since $month, with $complaint.
  a bottle of {$spirit|Alcohol status=current substance} lasts $him <two days~a week~a month>, and $clause.
  $he had a {$counted_drink|Alcohol status=current substance} with lunch today, as usual, and $presents.
  $he mixes {$spirit|Alcohol status=current substance} into $his coffee $regularly; $clause.
tobacco_aside: |
  {$smoked_product|Tobacco status=current form=smoked substance} {<2-3~5~10~15~20>|amount}{/day|frequency}<.~; $clause.>
  $he {rolls $his own|Tobacco status=current form=smoked}<~, {about <5..25>|amount} {a day|frequency}>, and $clause.
  $person with $condition who gets through {<3..20>|amount} {$smoked_product|Tobacco status=current form=smoked substance} {a day|frequency} and $presents.
  $opening, and is still on {<half a pack~a pack~two packs>|amount} of {<Marlboros~Newports~Camels~Kools~menthols>|Tobacco status=current form=smoked substance} {a day|frequency}.
  $he <shares~enjoys~has> {<shisha~hookah~a waterpipe~narghile>|Tobacco status=current form=smoked substance} with friends $regularly, and $clause.
  $he {smokes|Tobacco status=current form=smoked} {<$smoked_loose~$smoked_product>|substance} $regularly and $presents.
  the $symptom is worse after $his {morning|frequency} {<cigarette~cigar~roll-up~Marlboro~Newport~cigarillo>|Tobacco status=current form=smoked substance}.
  $he {lights up|Tobacco status=current form=smoked} {<on waking~after meals~every hour>|frequency}, and $clause.
  $he is down to {<2..9>|amount} {$smoked_product|Tobacco status=current form=smoked substance} {a day|frequency} since the $symptom began.
  $he buys {$smoked_product|Tobacco status=current form=smoked substance} $regularly despite the $symptom.
  {<little cigars~cigarillos~shisha~hookah~bidis>|Tobacco status=current form=smoked substance} $regularly; $clause.
  $finding, but $he keeps stepping out for {$smoked_product|Tobacco status=current form=smoked substance}.
  $he <hits~uses~puffs on> a {$vaped_product|Tobacco status=current form=vaped substance} {<all day~daily~between meals>|frequency} and $presents.
  $person with $symptom who goes through {one|amount} {$vaped_product|Tobacco status=current form=vaped substance} {<a week~every two days>|frequency}.
  $he is rarely without $his {$vaped_product|Tobacco status=current form=vaped substance}, and $clause.
  {<a can~a tin~half a can~2 tins>|amount} of {$smokeless_product|Tobacco status=current form=smokeless substance} {<a day~a week>|frequency}; $clause.
  $he keeps {$smokeless_product|Tobacco status=current form=smokeless substance} in $his cheek {<all day~most days>|frequency} and $presents.
  $person with $condition, who {<dips~chews>|Tobacco status=current form=smokeless method} {a can|amount} {a week|frequency}, with $complaint.
  $he uses {$smokeless_product|Tobacco status=current form=smokeless substance} $regularly, and $clause.
  $he {<swapped~traded>|status=past} {$smoked_product|Tobacco form=smoked substance} for <a {$vaped_product|Tobacco#2 status=current#2 form=vaped#2 substance#2}~{$smokeless_product|Tobacco#2 status=current#2 form=smokeless#2 substance#2}>, and $clause.
  $he uses <ice packs~a heat pack~a pill box~chewable aspirin~a nebulizer> <daily~twice a day>, and $clause.
  $person with $condition, {<10~20~30~40>|amount} {$smoked_product|Tobacco status=current form=smoked substance} {daily|frequency} {$years|duration}, who $presents.
  $he puts the $symptom down to $his {$smoked_product|Tobacco status=current form=smoked substance}.
  $he has {the odd|frequency} {<cigar~cigarillo~roll-up~ciggie~menthol>|Tobacco status=current form=smoked substance}, and $clause.
  $he bums {$smoked_product|Tobacco status=current form=smoked substance} from friends $regularly and $presents.
  I urged $him again to give up the {$smoked_product|Tobacco status=current form=smoked substance}, as $finding.
  a carton of {<Marlboros~Winstons~Pall Malls~Salems>|Tobacco status=current form=smoked substance} lasts $him <a week~ten days>, and $clause.
  {<25 g~50 g~an ounce~a pouch>|amount} of {<Golden Virginia~Amber Leaf~baccy~Drum>|Tobacco status=current form=smoked substance} {a week|frequency}; $clause.
  $he goes to a lounge for {<shisha~hookah>|Tobacco status=current form=smoked substance} $regularly and $presents.
  $he fills $his {pipe|Tobacco status=current form=smoked substance} {<every evening~twice a day>|frequency}, and $clause.
  $he is not ready to part with $his {$smoked_product|Tobacco status=current form=smoked substance}, though $he $next_step.
  $opening; $he is back on the {$smoked_product|Tobacco status=current form=smoked substance} since $month.
  $he averages {<2..25>|amount} {$smoked_product|Tobacco status=current form=smoked substance} $per, and $clause.
  $he {chain-smokes|Tobacco status=current form=smoked} {$smoked_product|substance} and has $complaint.
  $he sleeps with a {$vaped_product|Tobacco status=current form=vaped substance} by the pillow and uses it {on waking|frequency}.
  $he took up a {$vaped_product|Tobacco status=current form=vaped substance} in $month and has had $symptom since.
  {$vaped_product|Tobacco status=current form=vaped substance} {<daily~all day~most days>|frequency}; $clause.
  $he has a white patch where $he tucks $his {$smokeless_product|Tobacco status=current form=smokeless substance}, and $clause.
  $he packs a lip of {<Skoal~Copenhagen~Grizzly~Kodiak~dip>|Tobacco status=current form=smokeless substance} {after meals|frequency}; $clause.
  $person, on {$smokeless_product|Tobacco status=current form=smokeless substance} {$years|duration}, with $complaint.
  $finding, but $he still buys {$smokeless_product|Tobacco status=current form=smokeless substance} $regularly.
span: |
  <<2..22> months~<2..25> years~<six~nine~eighteen> months~<60~90~200> days~<two~five~ten> years>
recovery_aside: |
  {$span|history} {sober|Alcohol status=past}<.~, and $clause.>
  $person with $condition, {$span|history} {sober|Alcohol status=past}, who $presents.
  $his {last|status=past} {cigarette|Tobacco form=smoked} was {in $month $year|history}<.~, and $clause.>
  {last|status=past} {drink|Alcohol} {<$month $year~in $year~<2..15> years ago>|history}; $clause.
  $his {last|status=current} <{drink|Alcohol}~{cigarette|Tobacco form=smoked}> was <this morning~last night~yesterday>, and $clause.
  $he has been {<on the wagon~off the booze>|Alcohol status=past} {for $span|history}, and $clause.
  $opening, and $he {has not|status=past} touched {$poured_drink|Alcohol substance} {in $span|history}.
  $he just marked {$span|history} of {sobriety|Alcohol status=past}, and $clause.
  $finding now that $he is {$span|history} {<smoke-free~off cigarettes>|Tobacco form=smoked status=past}.
  $he {<kicked~gave up~packed in>|status=past} the {$smoked_product|Tobacco form=smoked substance} {$ago|history} and $presents.
  $he {has not|status=past} had a {<cigarette~smoke~puff>|Tobacco form=smoked} {since $month $year|history}, and $clause.
  the $symptom eased once $he {<stopped~gave up>|status=past} {$smokeless_product|Tobacco form=smokeless substance} {$ago|history}.
  {$span|history} {clean|status=past} from {$injected_drug|Drug substance}; $clause.
  $person, {off|status=past} {$drug_name|Drug substance} {for $span|history}, with $complaint.
  $he {last used|status=past} {$drug_name|Drug substance} {in $month $year|history}, and $clause.
  $he {used to|status=past} get through {$spirit_measure|amount} of {$spirit|Alcohol substance} {a day|frequency}, and $clause.
  $he was $span {sober|Alcohol} until a {relapse|status=current} last week, and $clause.
drug_aside: |
  $person with $condition who {smokes|status=current method} {$smoked_drug|Drug substance} $regularly and $presents.
  the $symptom began after $he {took|status=current} {$other_drug|Drug substance} at a party <last night~on Saturday>.
  $he {<shoots~injects>|status=current method} {$injected_drug|Drug substance} $regularly, and $clause.
  $opening, and {admits|status=current} to {$drug_name|Drug substance} and {$other_drug|substance}.
  $he {<dabbles~indulges>|status=current} in {$other_drug|Drug substance} $regularly; $clause.
  $he {tried|status=past} {$other_drug|Drug substance} {<in college~as a teenager~years ago>|history}, and $clause.
terse: |
  $terse_tobacco
  $terse_alcohol
  $terse_drug
  <{$job|Employment status=employed occupation}~{ret.|Employment status=retired} {$job|occupation}~{unemployed|Employment status=unemployed}~{lives|Living_arrangement status=current} {alone|household=alone}~married~NKDA>
terse_tobacco: |
  <{+|status=current}~{no|status=none} ~{(-)|status=none} ~{former|status=past} ~{never|status=never} >{<tob~tobacco>|Tobacco}
  <{never|status=never}~{former|status=past}~{current|status=current}> {smoker|Tobacco form=smoked}
  <{never|status=never}~{former|status=past}> {smoker|Tobacco form=smoked}<;~,~ but> {<chews~dips>|Tobacco#2 status=current#2 form=smokeless#2 method#2} {a can|amount#2} {<a week~a day>|frequency#2}
  {no|status=none} {<cigarettes~cigs>|Tobacco form=smoked substance}<, but~ but~, only> {<cigars~little cigars~shisha~a pipe>|Tobacco#2 status=current#2 form=smoked#2 substance#2}<~ {on weekends|frequency#2}>
  {no|status=none} {<cigs~smoking>|Tobacco form=smoked}, <{+|status=current#2}{vape|Tobacco#2 form=vaped#2}~{$vaped_product|Tobacco#2 status=current#2 form=vaped#2 substance#2} {daily|frequency#2}~{$smokeless_product|Tobacco#2 status=current#2 form=smokeless#2 substance#2} {daily|frequency#2}>
  {quit|status=past} {cigs|Tobacco form=smoked} {$year|history}, <now {$smokeless_product|Tobacco#2 status=current#2 form=smokeless#2 substance#2}~{no|status=none#2} {vaping|Tobacco#2 form=vaped#2}>
  {<smokes~smoker>|Tobacco form=smoked status=current} $smoked_amount, <{no|status=none#2}~{never|status=never#2}~{former|status=past#2}> <{vaping|Tobacco#2 form=vaped#2}~{chew|Tobacco#2 form=smokeless#2}>
terse_alcohol: |
  <{+|status=current}~{(+)|status=current} ~{no|status=none} ~{(-)|status=none} ~{denies|status=none} ~{remote|status=past} >{<EtOH~ETOH~alcohol>|Alcohol}
  {<social~occ~rare~daily>|status=current frequency} {<EtOH~etoh>|Alcohol}
  {EtOH|Alcohol} <{neg|status=none}~{+|status=current}~{none|status=none}~{quit|status=past} {$year|history}>
  <{sober|Alcohol status=past} {x <2..20> yrs|history}~$some_drinks $regularly>
terse_drug: |
  <{+|status=current}~{(+)|status=current} ~{occ|status=current frequency} >{<MJ~THC~marijuana~cocaine>|Drug substance}<,~;> <{no|status=none#2}~{denies|status=none#2}~{never|status=never#2}~{remote|status=past#2}> {<IVDU~IVDA~other drugs>|Drug#2}
  <{no|status=none}~{never|status=never}~{former|status=past}> {IVDU|Drug}<,~ but> <{+|status=current#2}~{smokes|status=current#2 method#2} >{$smoked_drug|Drug#2 substance#2}
  {<past~remote~prior>|status=past} {$injected_drug|Drug substance}, {<current~now~still>|status=current#2} {$other_drug|Drug#2 substance#2}
  <{no|status=none} ~{(-)|status=none} ~{denies|status=none} ~{+|status=current}>{<drugs~illicits~IVDU>|Drug}
  {$drug_name|Drug substance} {<daily~weekly~on occasion>|status=current frequency}
# `$they` is the partner's pronoun. The same facts follow it, or follow "the patient".
partner: |
  $about_partner {$they|experiencer=other} $first_fact.
  $about_partner {$they|experiencer=other#1,2} $first_fact and $second_fact.
  $about_partner <The patient~The patient~Patient~The patient $him+self> $first_fact<~ and $second_fact>.
about_partner: |
  $he {lives|Living_arrangement#3 status=current#3} {with $his $spouse|household=with_partner#3}.
  $his $spouse <is here today~has $condition~is in good health~does the cooking~helps with the pills~is <35..80>>.
  $he <came with~is worried about~is accompanied by~looks after> $his $spouse.
  $he has been with $his $spouse for <3..40> years.
second_fact: |
  <{drinks|Alcohol#2 status=current#2} {<daily~socially>|frequency#2}~{does not|status=none#2} {drink|Alcohol#2}>
first_fact: |
  <{smokes|Tobacco form=smoked status=current}<~ $smoked_amount~ outside>~$quit {smoking|Tobacco form=smoked} {$ago|history}~has {never|status=never} {smoked|Tobacco form=smoked}~{vapes|Tobacco status=current form=vaped method}>
  <{uses|status=current} {$drug_name|Drug substance}~is {retired|Employment status=retired}~is {out of work|Employment status=unemployed}~has {depression|Mental_health status=current}>
