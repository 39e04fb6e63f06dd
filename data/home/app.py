"""A home's commands, as Python functions. `sentences.yaml` has templates for them."""

from typing import Annotated, Literal

from pydantic import Field

Room = Literal["kitchen", "living_room", "bedroom", "bathroom", "office", "hallway"]


def set_timer(minutes: Annotated[int, Field(ge=1, le=1440)], label: str | None = None) -> None:
    """Start a countdown timer."""
    print(f"{label or 'Timer'}: {minutes} minutes")


def switch_light(room: Room, on: bool, brightness: Annotated[int, Field(ge=1, le=100)] = 100) -> None:
    """Turn the light in a room on or off.

    Args:
        brightness: In percent.
    """
    print(f"{room}: {f'{brightness}%' if on else 'off'}")


def set_thermostat(celsius: Annotated[float, Field(ge=5, le=30)], room: Room | None = None) -> None:
    """Set the temperature of the home, or of one room."""
    print(f"{room or 'home'}: {celsius} °C")


def lock_door(door: Literal["front", "back", "garage"], locked: bool) -> None:
    """Lock or unlock a door."""
    print(f"{door} door: {'locked' if locked else 'unlocked'}")


def add_to_shopping_list(items: Annotated[list[str], Field(min_length=1)]) -> None:
    """Add things to the shopping list."""
    print(f"To buy: {', '.join(items)}")


def play_music(query: str, room: Room | None = None, shuffle: bool = False) -> None:
    """Play music on the speakers."""
    print(f"{'Shuffling' if shuffle else 'Playing'} {query} in the {room or 'whole home'}")


def start_vacuum(
    rooms: Annotated[list[Room], Field(min_length=1)], power: Literal["quiet", "normal", "max"] = "normal"
) -> None:
    """Send the robot vacuum to clean some rooms."""
    print(f"Cleaning {', '.join(rooms)} on {power}")
