//! What is timed.

/// A command at one or more sizes. Each size in turn stands for `#` in the name, and for `@` in the command line.
pub struct Row(pub &'static str, pub &'static [u32], pub &'static str);

pub const ROWS: &[Row] = &[
    Row(
        "run: a day in # rooms",
        &[10, 100, 1000, 10_000, 100_000],
        "run grid@.ron --json",
    ),
    Row(
        "run: # rooms, and a door opens",
        &[1000, 10_000],
        "run door@.ron --json",
    ),
    Row(
        "run: # rooms, and the air is spent in one",
        &[100, 1000, 10_000],
        "run spent@.ron",
    ),
    Row(
        "run: # rooms and a bonfire",
        &[100, 1000, 10_000],
        "run bonfire@.ron",
    ),
    Row("run: # rooms and a flood", &[100, 1000], "run flood@.ron"),
    Row(
        "run: # rooms with ten creatures each, gas and odours",
        &[100, 1000],
        "run crowd@.ron",
    ),
    Row(
        "run: the same # rooms, with fires to flee",
        &[100, 1000],
        "run fires@.ron",
    ),
    Row(
        "run: # creatures in 100 rooms",
        &[1000, 10_000, 100_000],
        "run creatures@.ron",
    ),
    Row(
        "run: a cloud that lasts # rounds, among 10,000 idle rooms",
        &[1, 9999],
        "run cloud@.ron",
    ),
    Row(
        "run: 1,000 rooms and # `set` entries",
        &[0, 1000],
        "run sets@.ron",
    ),
    Row(
        "run: # events",
        &[10_000, 100_000],
        "run events@.ron --json",
    ),
    Row(
        "run: a sealed room for # years",
        &[1, 100],
        "run cell.ron --set duration=@y",
    ),
    Row(
        "run --every-round: # rounds of it",
        &[100_000, 1_000_000],
        "run cell.ron --set duration=@ --every-round",
    ),
    Row(
        "run --csv: # rooms",
        &[10, 1000],
        "run grid@.ron --csv out.csv",
    ),
    Row(
        "run --html: # rooms",
        &[10, 1000, 10_000],
        "run grid@.ron --html out.html",
    ),
    Row(
        "run --record: # rooms",
        &[10, 10_000],
        "run grid@.ron --record @.recording",
    ),
    Row(
        "errors: # rooms, each wrong",
        &[10, 10_000],
        "run wrong@.ron",
    ),
    Row("check: # rooms", &[10, 100, 10_000], "check grid@.ron"),
    Row(
        "air: # humans and a torch",
        &[4, 400],
        "air --room 20x20x10 --with @human,torch",
    ),
    Row("roll: a thunderstorm", &[1], "roll thunderstorm"),
    Row(
        "odds, one thread: # quiet trials",
        &[10_000, 100_000],
        "odds quiet.ron --trials @ --threads 1",
    ),
    Row(
        "odds, one thread: # quiet trials in 5e",
        &[10_000, 100_000],
        "odds quiet.ron --trials @ --threads 1 --edition 5e",
    ),
    Row(
        "odds, two threads: # quiet trials",
        &[100_000],
        "odds quiet.ron --trials @ --threads 2",
    ),
    Row(
        "odds --every-round, one thread: # quiet trials",
        &[1000],
        "odds quiet.ron --trials @ --threads 1 --every-round",
    ),
    Row(
        "odds, one thread: # busy trials",
        &[1000, 10_000],
        "odds busy.ron --trials @ --threads 1",
    ),
    Row(
        "odds, one thread: 400 trials of a party whose torch never goes out, in # rooms",
        &[10, 100, 300, 1000],
        "odds torch@.ron --trials 400 --threads 1",
    ),
    Row(
        "odds: # trials of a flood",
        &[100, 1000],
        "odds {root}/scenarios/spring.ron --variant dig --trials @",
    ),
    Row(
        "whatif: dig or wait, # trials",
        &[1000, 10_000],
        "whatif {root}/scenarios/dig-or-wait.ron --trials @",
    ),
    Row(
        "whatif --cave-in each: 20 trials of a party with a six-hour torch, who dig, in # rooms",
        &[10, 100, 300],
        "whatif party@.ron --cave-in each --at 1h --rubble 4d10 --trials 20",
    ),
    Row(
        "sweep: 20 by # points",
        &[20, 200],
        "sweep {root}/scenarios/chlorine-trap.ron --over Vault.height=8..27:20 --over flue.cfm=0..400:@",
    ),
    Row(
        "tune: one field",
        &[1],
        "tune {root}/scenarios/chlorine-trap.ron",
    ),
    Row(
        "tune: the hold's eight fields",
        &[1],
        "tune {root}/designs/dwarven-hold.ron",
    ),
    Row(
        "tune: # fields with fixed costs",
        &[20, 200],
        "tune flues@.ron",
    ),
    Row(
        "tune --shafts: # rooms, with orcs in one of eight",
        &[25, 250, 2000],
        "tune warren@.ron --shafts",
    ),
    Row(
        "tune --shafts --spare: # such rooms",
        &[25, 250],
        "tune warren@.ron --shafts --spare",
    ),
    Row(
        "batch --record: # small scenarios",
        &[100, 1000],
        "batch small@ --record recordings@",
    ),
    Row("replay: those #", &[100, 1000], "replay recordings@"),
    Row(
        "batch: # whose goals each need 400 trials",
        &[100, 1000],
        "batch dicey@",
    ),
    Row(
        "import: a donjon map # cells square",
        &[72, 720],
        "import map@.txt --out out.ron",
    ),
    Row(
        "import: a Foundry cave of # walls",
        &[1500, 15_000, 150_000],
        "import map@.json --out out.ron",
    ),
    Row(
        "import: a Universal VTT file of # MB",
        &[1, 50],
        "import map@.dd2vtt --out out.ron",
    ),
];
