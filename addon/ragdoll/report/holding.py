"""What the report says of a hold. The texts may have the fields of `CharacterResult.finding`."""

NOTES = {
    "broke": "The hold {other} breaks at frame {frame}",
    "dropped": "The hold {other} is dropped at frame {frame}",
}
WARNINGS = {
    "out of reach": "The hold {other} is {mm} out of the reach of {who} at frame {frame}, so it"
    " takes nothing. Bring them closer, or choose another frame",
    "torn": "The hold {other} is torn from {who} at frame {frame}, since neither end can give way."
    " End it earlier, or give it a rope",
    "pin out of reach": "{who} is {mm} from the place that it should hold on to at frame {frame},"
    " so it stays free. Bring them closer, or pin it on another frame",
}
