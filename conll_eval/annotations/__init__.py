"""From a record's value to spans or mentions: span objects, inline markup, mention lists and tool layouts."""
