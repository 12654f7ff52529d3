# Plain sentences. A passage of prose draws a few lines of `topic`, and one sentence for each.
topic: |
  $tobacco_sentence
  <$tobacco_sentence~$denials>
  $alcohol_sentence
  $drug_sentence
  $work_sentence
  $home_sentence
  $housing_sentence
  $food_sentence
  $transport_sentence
  $utilities_sentence
  $money_sentence
  $safety_sentence
  $isolation_sentence
  $relative_sentence
  $life_sentence
  $other_sentence
  <$advice~$other_sentence>
denies: |
  {<denies~denies~denied~reports no>|status=none}
quit: |
  {<quit~stopped~gave up>|status=past}
tobacco_sentence: |
  $who {smokes|Tobacco status=current form=smoked}<~ {<cigarettes~cigars~a pipe>|substance}~ tobacco~ $how_often>.
  $who {smokes|Tobacco status=current form=smoked} $smoked_amount<~ and has done so {$years|duration}~, $pack_years in all>.
  $who has {smoked|Tobacco status=current form=smoked} $smoked_amount {$years|duration}.
  $he is <a {current|status=current}~an {active|status=current}~a {former|status=past}~a {never|status=never}~a {daily|status=current frequency}> {smoker|Tobacco form=smoked}.
  <{current|status=current}~{former|status=past}> {smoker|Tobacco form=smoked} with a {<5..80> pack-year|amount} history.
  {<former~prior>|status=past} {smoker|Tobacco form=smoked}<~, $pack_years~, $smoked_amount {$years|duration}>, quit {$ago|history}.
  $who $quit {smoking|Tobacco form=smoked} {$ago|history}<~ after $pack_years>.
  $who {smoked|Tobacco form=smoked} $smoked_amount <{$years|duration}~{from age <14..22> to <35..65>|duration}~{from <1960..1985> to <1995..2020>|duration}> <and~but> {quit|status=past}<~ {$ago|history}>.
  $who quit {smoking|Tobacco form=smoked} $ago but <{started again|status=current}~has {relapsed|status=current}~is {back to|status=current} $smoked_amount>.
  $who <is {trying to quit|status=current}~is {not ready|status=current} to stop~{plans to quit|status=current}~is {cutting down|status=current} on> {smoking|Tobacco form=smoked}.
  $who <{does not|status=none} {smoke|Tobacco form=smoked}~has {never|status=never} {smoked|Tobacco form=smoked}~{no longer|status=past} {smokes|Tobacco form=smoked}~{used to|status=past} {smoke|Tobacco form=smoked}~is a {<nonsmoker~non-smoker>|Tobacco status=none form=smoked}>.
  $who <{uses|status=current}~{does not|status=none} use~has {never|status=never} used~$denies~$quit> {<tobacco~nicotine>|Tobacco}.
  $who <{vapes|Tobacco status=current form=vaped method}~{chews|status=current method} {tobacco|Tobacco form=smokeless}~uses {<snuff~snus>|Tobacco status=current form=smokeless substance}~uses {e-cigarettes|Tobacco status=current form=vaped substance}><~ $how_often>.
  $who <$denies~$quit> <{vaping|Tobacco form=vaped}~{<chewing~smokeless> tobacco|Tobacco form=smokeless}>.
  $who $quit {<smoking~cigarettes>|Tobacco form=smoked} {$ago|history} and now {vapes|Tobacco#2 status=current#2 form=vaped#2 method#2}.
alcohol_sentence: |
  $who {drinks|Alcohol status=current} <$drink~$how_often~$drink $how_often~$drunk_amount~{heavily|amount}>.
  $who {drinks|Alcohol status=current} <$drink~$drunk_amount>.
  $who <{drinks|status=current}~{uses|status=current}~{consumes|status=current}> {alcohol|Alcohol}<~ $how_often>.
  $who <{does not|status=none}~{doesn't|status=none}~{used to|status=past}> <{drink|Alcohol}~drink {alcohol|Alcohol}>.
  $who <has {never|status=never} used~$denies~{no longer|status=past} drinks> {alcohol|Alcohol}.
  $who $quit {drinking|Alcohol}<~ {$ago|history}>.
  $who has been {sober|Alcohol status=past} {<for <2..20> years~since $year>|history}.
  $he is a <{<social~daily>|status=current frequency}~{heavy|status=current amount}~{former|status=past}> {drinker|Alcohol}.
  $who stopped {drinking|Alcohol} $ago but {<relapsed~started again>|status=current}.
drug_sentence: |
  $who {uses|status=current} {$drug_name|Drug substance}<~ $how_often>.
  $who <{smokes|status=current method} {<marijuana~weed~crack~meth>|Drug substance}~{injects|status=current method} {<heroin~fentanyl>|Drug substance}~{snorts|status=current method} {cocaine|Drug substance}><~ $how_often>.
  $who <$denies~has {never|status=never} used~{does not|status=none} use> <{drugs|Drug}~{{<illicit~recreational~street>|substance} drugs|Drug}~{$drug_name|Drug substance}>.
  $who <{used to|status=past} use~{no longer|status=past} uses~has a {<remote~past>|status=past} history of> {$drug_name|Drug substance}<~, last {$ago|history}>.
  $who $quit using <{drugs|Drug}~{$drug_name|Drug substance}> {$ago|history}.
denials: |
  $who {denies|status=none status=none#2 status=none#3} <{tobacco|Tobacco}~{smoking|Tobacco form=smoked}>, {<alcohol~EtOH>|Alcohol#2}<,~> or {<drug use~drugs~illicits>|Drug#3}.
  {<no~denies>|status=none status=none#2 status=none#3} {<food insecurity|Food_insecurity kind=shortage~food|Food_insecurity kind=shortage>}, {housing|Housing_insecurity#2} or <{transportation|Transportation_need#3}~{utility|Utilities_need#3}~{financial|Financial_strain#3}> <concerns~needs~problems>.
  $who <reports~screened positive for~endorses> {food insecurity|Food_insecurity status=current kind=shortage} <and {<transportation needs|Transportation_need#2 status=current#2~financial strain|Financial_strain#2 status=current#2~housing insecurity|Housing_insecurity#2 status=current#2>}~but {no|status=none#2} {<transportation|Transportation_need#2~housing|Housing_insecurity#2~utility|Utilities_need#2>} needs>.
work_sentence: |
  $who {works|Employment status=employed} {as a $job|occupation}<~ {$years|duration}>.
  $he is a {$job|Employment status=employed occupation}.
  $who is <{<employed~self-employed~working>|Employment status=employed}~{<unemployed~out of work~between jobs>|Employment status=unemployed}~{retired|Employment status=retired}~on {<disability~SSDI>|Employment status=on_disability}~a {homemaker|Employment status=homemaker}>.
  $who <is a {retired|Employment status=retired} {$job|occupation}~{retired|Employment status=retired} {$ago|history}~was {laid off|Employment status=unemployed} {$ago|history}>.
  $who <{does not|status=unemployed} {work|Employment}~{lost|status=unemployed} $his {job|Employment}~is {not|status=unemployed} {working|Employment} and has applied for SSDI>.
home_sentence: |
  $who {lives|Living_arrangement status=current} <{<alone~on $his own>|household=alone}~{with $his <wife~husband~partner>|household=with_partner}~{with $his <daughter~son~sister~grandmother>|household=with_other_relatives}~{with <a roommate~friends>|household=with_others}><~ in {<an apartment~a house>|residence=home}>.
  $who {lives|Living_arrangement status=current} <{with $his parents|household=with_both_parents}~{with $his <mother~father>|household=with_single_parent}~{with a foster family|household=with_foster}>.
  $who {<lives~resides>|Living_arrangement status=current} in <a {<nursing home~group home>|residence=institution}~a {<house~condo~trailer>|residence=home}>.
  $who <{used to|status=past}~{<will~plans to>|status=future}> {live|Living_arrangement} <{alone|household=alone}~{with $his son|household=with_other_relatives}~in {assisted living|residence=institution}>.
housing_sentence: |
  $who is <~currently >{<homeless~unhoused~undomiciled>|Housing_insecurity status=current kind=homeless Living_arrangement#2 status=current#2 residence=homeless#2}.
  $who {<sleeps~lives~is staying~is living>|Living_arrangement#2 status=current#2} <on the {street|Housing_insecurity status=current kind=homeless residence=homeless#2}~in <a~$his> {<car~tent~van>|Housing_insecurity status=current kind=homeless residence=homeless#2}~at a {shelter|Housing_insecurity status=current kind=homeless residence=homeless#2}>.
  $who <{denies|status=none} being~is {not|status=none}~has {never|status=none} been> {homeless|Housing_insecurity kind=homeless}.
  $who {<was formerly~was previously~used to be~is no longer>|status=past status=past#2} {homeless|Housing_insecurity kind=homeless Living_arrangement#2 residence=homeless#2}.
  $who <is <~<2..5> months >{behind on rent|Housing_insecurity status=current kind=unstable}~{cannot pay|status=current} the {<rent~mortgage>|Housing_insecurity kind=unstable}~is facing {<eviction~foreclosure>|Housing_insecurity status=current kind=unstable}~is worried about {losing $his home|Housing_insecurity status=current kind=unstable}>.
  $who is {<staying~living>|Living_arrangement#2 status=current#2} <in a {motel|Housing_insecurity status=current kind=unstable residence=unstable#2}~on friends' {couches|Housing_insecurity status=current kind=unstable residence=unstable#2}>.
  $who <has {<stable~secure~steady>|status=none} {housing|Housing_insecurity}~$denies {housing|Housing_insecurity} <concerns~problems>~is {up to date|status=none} on the {rent|Housing_insecurity kind=unstable}>.
food_sentence: |
  $who <{runs out|status=current} of~{cannot afford|status=current}~{worries|status=current} about having enough~often has {no money|status=current} for> {<food~groceries>|Food_insecurity kind=shortage}.
  $who <{always has enough|status=none}~has {plenty|status=none} of~has {no trouble|status=none} affording~{never|status=none} runs out of> {food|Food_insecurity kind=shortage}<~ at home>.
  $who <$denies~{<reports~endorses>|status=current}~{previously|status=past} had~{no longer|status=past} has> {food insecurity|Food_insecurity kind=shortage}.
  $who <{<receives~gets~is on>|status=current}~{used to|status=past} get> {<SNAP~WIC~food stamps~Meals on Wheels>|Food_insecurity kind=aid}.
  $who <{skips meals|Food_insecurity status=current kind=shortage} to feed the children~{depends|status=current} on a {food bank|Food_insecurity kind=shortage}>.
transport_sentence: |
  $who <has {no|status=current}~{lacks|status=current}~has {trouble|status=current} finding~{cannot|status=current} get> {<transportation~transport>|Transportation_need} to <appointments~the clinic~dialysis~the pharmacy>.
  $who missed <$his appointment~two visits~therapy> <because $he had {no ride|Transportation_need status=current}~for {lack of transportation|Transportation_need status=current}~as $his {car broke down|Transportation_need status=current}>.
  $who <has {reliable|status=none} {transportation|Transportation_need}~$denies {transportation|Transportation_need} <barriers~problems>~has {no trouble|status=none} getting {rides|Transportation_need}>.
  $who {<used to have~previously had~no longer has>|status=past} {transportation|Transportation_need} <problems~barriers>.
utilities_sentence: |
  $his {<electricity~power~gas~heat~water>|Utilities_need} <was {<shut off~cut off~disconnected>|status=current}<~ last week>~is about to be {cut off|status=current}~was off last winter but has been {restored|status=past}>.
  $who <{cannot pay|status=current}~is {behind|status=current} on~has {no trouble|status=none} paying~is {up to date|status=none} on> the {<electric~gas~heating~water~utility> bill|Utilities_need}.
  $who <$denies~{reports|status=current}> <trouble with~problems paying for> {utilities|Utilities_need}.
money_sentence: |
  $who {<cannot afford~can't afford~could not afford>|Financial_strain status=current} $his <insulin~medications~copays~inhalers~bills>.
  $who <$denies~{<reports~describes>|status=current}~{no longer|status=past} has> {<financial strain~money worries~financial difficulties~financial concerns>|Financial_strain}.
  $who <is in {debt|Financial_strain status=current}~{struggles|status=current} to {make ends meet|Financial_strain}~is {financially <secure~stable>|Financial_strain status=none}~has {no trouble|status=none} {affording|Financial_strain} $his medicines>.
  {<money is tight~finances are strained>|Financial_strain status=current}.
safety_sentence: |
  $who <{feels safe|Safety_concern status=none}~{does not|status=current} {feel safe|Safety_concern}~{feels unsafe|Safety_concern status=current}~{denies|status=none} {feeling unsafe|Safety_concern}> <at home~in $his relationship~with $his partner>.
  $who is <{afraid|Safety_concern status=current}~{not|status=none} {afraid|Safety_concern}> of $his <husband~partner~ex~son>.
  $his <boyfriend~husband~wife~partner> {<hits~beats~choked~shoves>|Safety_concern status=current Prior_trauma#2 status=yes#2 kind=domestic_violence#2} $him.
  $who <{denies|status=none status=no#2}~{<reports ongoing~discloses>|status=current status=yes#2}> {<domestic violence~intimate partner violence>|Safety_concern Prior_trauma#2 kind=domestic_violence#2}.
  $who {left|status=past} an {abusive|Safety_concern Prior_trauma#2 status=yes#2 kind=domestic_violence#2} <marriage~partner> <3..20> years ago.
isolation_sentence: |
  $who <feels~is~is very> {<lonely~isolated~socially isolated>|Social_isolation status=current}.
  $who <has {<no one~nobody>|Social_isolation status=current} to <turn to~talk to~call on>~has {no friends|Social_isolation status=current} or family>.
  $who has <{<good~strong~excellent>|status=none}~{<poor~little~no~limited>|status=current}> {<social support~family support>|Social_isolation}.
  $who <$denies~{reports|status=current}~{no longer|status=past} complains of> {<loneliness~social isolation>|Social_isolation}.
kin: |
  <$his {<mother~father~mom~dad>|experiencer=caregiver}~$his {<wife~husband~brother~son~roommate~girlfriend>|experiencer=other}>
relative_sentence: |
  $kin <{smokes|Tobacco status=current form=smoked}<~ outside~ in the house>~{vapes|Tobacco status=current form=vaped method}~$quit {smoking|Tobacco form=smoked}~{does not|status=none} {smoke|Tobacco form=smoked}>.
  $kin <{drinks|Alcohol status=current} <{heavily|amount}~$how_often>~{uses|status=current} {$drug_name|Drug substance}>.
  $kin <{works|Employment status=employed} {as a $job|occupation}~is {unemployed|Employment status=unemployed}~is {retired|Employment status=retired}>.
  $his {<brother~sister~friend>|experiencer=other} is {homeless|Housing_insecurity status=current kind=homeless}.
  $his {<wife~husband>|experiencer=other} {smokes|Tobacco status=current form=smoked}, but $he has {never|status=never#2} {smoked|Tobacco#2 form=smoked#2}.
  <FHx~Family history~FH>: $family_illness, $family_illness.
life_sentence: |
  $who <{has|status=current}~$denies~is {treated|status=current} for> {<depression~anxiety~PTSD~panic attacks>|Mental_health}.
  $who <is in {<3rd~6th~9th~11th> grade|Education_access status=yes}~{attends|status=yes} {<school~college>|Education_access}~{dropped out|status=no} of {school|Education_access} this year>.
  $who <{reports|status=yes}~{denies|status=no}> childhood <{physical abuse|Prior_trauma kind=physical}~{sexual abuse|Prior_trauma kind=sexual}~{neglect|Prior_trauma kind=psychological}>.
  $who was {adopted|Adoption}<~ as a baby~ at age <2..9>>.
