// The words of pet names. None is longer than eight letters, since these names often go where length is limited.
const words = (text: string) => text.trim().split(/\s+/);

export const ADVERBS = words(`
  ably actively acutely adeptly airily alertly amiably amply annually aptly ardently artfully astutely avidly barely
  blandly blithely bluntly boldly bravely breezily briefly brightly briskly broadly busily calmly candidly cannily
  capably casually cheerily chiefly civilly cleanly clearly cleverly closely commonly coolly coyly cozily craftily
  crisply curtly cutely daintily daringly dearly decently deeply deftly densely devoutly directly divinely doubly
  dreamily drily duly eagerly easily entirely equally evenly exactly expertly faintly fairly famously fiercely finally
  finely firmly fitly flatly fleetly fluently fondly formally frankly freely freshly frugally fully gaily gamely
  genially gently gladly globally grandly gravely greatly handily happily hardily hastily hazily heartily highly
  honestly hotly hugely humanely humanly humbly ideally idly intently inwardly jauntily jointly jovially joyfully
  joyously justly keenly largely lately lavishly lawfully lazily legally lightly lithely locally loftily loosely
  loudly lovingly loyally lucidly luckily lushly mainly maturely meekly meetly merely merrily mightily mildly mistily
  modestly monthly morally mostly musingly mutually namely narrowly natively nattily nearly neatly newly nicely
  nightly nimbly nobly normally notably numbly oddly openly ornately overtly partly perkily pertly placidly plainly
  pluckily politely potently prettily primly promptly properly proudly purely quaintly quickly quietly rapidly rarely
  readily really recently regally reliably remotely richly rightly robustly rosily roughly roundly royally ruggedly
  safely sagely sanely secretly securely sedately serenely sharply shortly shrewdly shyly silently simply singly
  sleekly sleepily slightly slowly slyly smartly smoothly snugly soberly socially softly solely solemnly solidly
  soundly sparsely speedily spryly squarely stably steadily steeply sternly stoutly strictly strongly sturdily suavely
  subtly suddenly suitably sunnily superbly surely sweetly swiftly tamely tenderly tersely thickly thinly tidily
  tightly totally trimly truly trustily uniquely urbanely urgently usefully usually utterly vaguely validly vastly
  verbally visibly visually vitally vividly vocally warily warmly weekly wholly widely wildly wisely wittily worthily
  wryly yearly zanily zestily
`);

export const ADJECTIVES = words(`
  able active adept agile airy alert alive amber ample amused ardent artful astute august avid awake aware azure balmy
  bashful beaming benign big blazing blessed blithe blond blue bold bonny booming bouncy brainy brassy brave brawny
  breezy brief bright brisk broad bronze brown bubbly budding buoyant burly busy calm candid canny capable careful
  caring casual certain charmed chatty cheeky cheery cherry chief chilly chipper choice chummy civic civil classic
  clean clear clever close coastal cobalt comfy comic content cool copper coral cordial correct cosmic courtly cozy
  crafty creamy crimson crisp cuddly curious curly cute daily dainty dancing dandy dapper dappled daring dashing dear
  decent deep deft devoted dewy direct distant divine dotted downy dozy dreamy driven droll dry dulcet dusky dutiful
  dynamic eager early earnest earthy easy elastic elated elder elegant elfin emerald eminent endless epic equal
  eternal even exact exotic expert fabled fair famous fancy fast feisty fertile fervent festive fiery fine firm first
  fit flaxen fleecy fleet floral fluent fluffy flying foamy fond formal frank free fresh frisky frosty frugal full
  funny furry fuzzy gallant game genial gentle genuine giant gifted gilded ginger glacial glad glassy gleeful global
  glossy glowing golden good grand grassy grateful great green groovy growing guiding hale handy happy hardy hazel
  hazy healthy hearty helpful heroic hidden high honest hopeful huge humane humble hushed husky icy ideal immense
  indigo inky inland inner intent ivory jade jaunty jazzy jesting jolly jovial joyful joyous jumbo just keen kind
  kindly knowing large lasting lavish lawful leading leafy lean learned legal lemon level light likable lilac lilting
  limber lithe little live lively living local lofty logical long loved lovely loving loyal lucid lucky lunar lush
  lyric magic main major marine maroon massive mature mellow merry mighty mild mindful minty misty mobile model modern
  modest moral mossy moving musical mutual mystic native natty natural nearby neat neutral new next nice nifty nimble
  noble normal notable noted novel oaken ochre olive open optimal orange orderly organic ornate outer patient peachy
  pearly peppy perfect perky pert pink placid plain playful pleased plucky plump plush poetic poised polar polite
  popular posh potent precise pretty prime prized prompt proper proud prudent pure purple quaint quick quiet quirky
  radiant rainy rapid rare ready real refined regal regular relaxed rested rich right ripe rising roaming robust rocky
  rosy round roving royal ruby ruddy rugged rural russet rustic safe sage salty sandy sane sassy savvy scarlet scenic
  secure sedate select serene settled shaggy sharp shining shiny shrewd silent silken silky silver simple sincere
  skilled sleek sleepy slender slick slim small smart smiling smooth snappy snowy snug soaring sober social soft solar
  solemn solid sonic sound spare special speedy spicy sporty spotted spruce spry square stable starry stately staunch
  steady stellar still stoic stout striped strong sturdy suave subtle summer sunlit sunny super superb supple supreme
  sure sweet swift tactful tall tame tangy tawny teal tender thrifty tidal tidy timely tiny top topical tough tranquil
  trim tropic true trusted trusty tuneful unique united upbeat upright urban urbane useful valiant valid valued vast
  velvet verdant vernal viable vibrant violet vital vivid vocal wakeful warm wary wavy wealthy welcome well whole wide
  wild willing windy winged winning winsome wintry wiry wise witty wooded woolly working worldly worthy yellow young
  zany zealous zesty zippy
`);

export const ANIMALS = words(`
  aardvark addax adder agouti akita albacore alpaca anchovy anemone angler anole ant anteater antelope ape aphid asp
  auk avocet axolotl baboon badger barbel barbet barnacle basilisk bass basset bat beagle bear beaver bee beetle
  beluga bengal bison bittern blenny bluebird bluegill bluejay boa boar bobcat bobolink bongo bonito bonobo borzoi
  boxer bream bronco buck budgie buffalo bulbul bull bulldog bullfrog bunny bunting burro bustard buzzard caiman calf
  camel canary capuchin capybara caracal cardinal caribou carp cat catbird catfish cavy chamois char cheetah chick
  chicken chimp chinook chipmunk chough chow chub cicada cichlid civet clam coati cobra cockatoo cockle cod collie
  colt conch condor conger coot corgi cougar cow cowbird coyote coypu crab crake crane crayfish cricket crow cub
  cuckoo curlew dab dace darter deer degu dhole dingo dipper dodo doe dog dogfish dolphin donkey dormouse dory dove
  dragon drake drongo duck duckling dugong duiker dunlin dunnock eagle earwig echidna eel eft egret eider eland
  elephant elk elver emu ermine ewe falcon fawn fennec ferret filly finch firefly flamingo flicker flounder foal fossa
  fox foxhound frog fulmar gannet gar gator gaur gazelle gecko gelada genet gerbil gerenuk gharial gibbon giraffe
  glider glowworm gnat gnu goat goby godwit goldfish goose gopher gorilla goshawk gosling grackle grayling grebe
  griffin grizzly grouper grouse guanaco gudgeon gull gunnel guppy gurnard haddock hake halibut hamster hare harrier
  hart hawk hedgehog heifer hen heron herring hippo hoatzin hobby hog hoopoe hornbill hornet horse hound humpback
  hyena hyrax ibex ibis iguana impala indri jacana jackal jackdaw jaguar javelina jay jerboa joey junco kakapo
  kangaroo katydid kea kestrel killdeer kingfish kinglet kinkajou kite kitten kiwi koala koi krait krill kudu labrador
  lacewing ladybug lamb lamprey langur lapwing lark lemming lemur leopard leveret limpet ling linnet lion lionfish
  lizard llama loach lobster locust longhorn loon lorikeet loris lovebird lynx lyrebird macaque macaw mackerel magpie
  mako malamute mallard mamba mammoth manatee mandrill manta mantis mare margay markhor marlin marmoset marmot marten
  martin mastiff mastodon mayfly meerkat merlin mink minnow moa mole molly monarch mongoose monitor monkey monkfish
  moorhen moose moray moth mouflon mouse mudlark mule mullet muntjac muskox muskrat mussel mustang mynah narwhal
  nautilus newt nightjar nilgai numbat nuthatch nyala ocelot octopus okapi olm onager opah opossum orca oribi oriole
  oryx osprey ostrich otter ouzel owl owlet ox oxpecker oyster panda pangolin panther parakeet parrot peacock peafowl
  peccary pelican penguin perch petrel pewee pheasant phoebe phoenix pig pigeon piglet pika pike pilchard pinscher
  pintail pipefish pipit piranha plaice platypus plover pochard pointer polecat pollock pompano pony poodle porpoise
  possum potoo potto prawn puffer puffin pug puma pup python quagga quail quetzal quokka quoll rabbit raccoon racer
  rail ram raptor raven ray redfish redpoll redshank redstart redwing reindeer remora rhea rhino ringtail roach robin
  rockfish roller rook rooster rudd ruff sable saiga sailfish salmon saluki sambar samoyed sardine sawfish scallop
  scarab scaup scorpion scoter seagull seahorse seal serval setter shad shark sheep sheepdog shelduck shiner shoebill
  shrew shrike shrimp sifaka silkworm siskin skate skimmer skink skipper skua skylark sloth smelt smew snail snake
  snapper snipe snook sole spaniel sparrow spider sponge sprat squid squirrel stag stallion starfish starling stilt
  stingray stoat stork sturgeon sunbird sunfish swallow swan tahr takin tamarin tanager tapir tarpon tarsier tench
  tenrec termite tern terrapin terrier tetra thrasher thrush tiger tilapia toad tomcat topi tortoise toucan towhee
  trogon trout tuatara tuna turaco turbot turkey turtle unicorn urchin vervet vicuna viper vireo vole vulture wagtail
  wahoo wallaby walleye walrus wapiti warbler warthog wasp waxwing weasel weaver weevil whale wheatear whelk whippet
  whiting wigeon wildcat wolf wombat woodcock wrasse wren yak zebra zebu
`);
