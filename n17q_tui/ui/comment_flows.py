"""Writing, editing and resolving comments in the app."""

from functools import partial

from n17q_tui.actions import commenting
from n17q_tui.model.errors import BadInput
from n17q_tui.model.events import Anchor
from n17q_tui.model.feedback import comments_markdown
from n17q_tui.model.review import Thread
from n17q_tui.model.text import plural
from n17q_tui.model.wording import anchor_name
from n17q_tui.ui.session import Session


def write(session: Session, anchor: Anchor | None = None) -> None:
    from n17q_tui.ui.dialogs.comment import CommentBox, Draft

    version = session.review.run.version
    try:
        quote = commenting.quoted(session.desk, version, anchor)[1] if anchor else ""
    except BadInput as error:
        session.app.say(str(error))
        return
    place = {name: getattr(anchor, name) for name in ("path", "line", "end_line", "side")} if anchor else {}
    # A run that is still being stored has no key for its version yet, and no other version either.
    add = partial(commenting.comment, **place, version=version if version.key else None)

    def save(draft: Draft) -> None:
        action = partial(add, body=draft.body, intent=draft.intent, replacement=draft.replacement)
        session.perform("Saving", action)

    can_suggest = bool(anchor and anchor.line and anchor.side == "new")
    session.app.push_screen(CommentBox(anchor_name(anchor), quote, can_suggest, Draft(), session.drafts, save))


def edit(session: Session, thread: Thread) -> None:
    from n17q_tui.ui.dialogs.comment import CommentBox, Draft

    comment = thread.comment

    def save(draft: Draft) -> None:
        change = partial(commenting.edit_comment, key=comment.key, body=draft.body)
        session.perform("Saving", partial(change, intent=draft.intent, replacement=draft.replacement))

    can_suggest = bool(thread.anchor and thread.anchor.line and thread.anchor.side == "new")
    place, draft = f"{anchor_name(thread.anchor)} (editing)", Draft(comment.body, comment.intent, comment.replacement)
    session.app.push_screen(CommentBox(place, comment.quote, can_suggest, draft, {}, save))


def toggle_resolved(session: Session, thread: Thread) -> None:
    session.perform("Saving", partial(commenting.resolve, key=thread.comment.key, resolved=not thread.resolved))


def copy_all(session: Session) -> None:
    if threads := session.review.open_threads:
        session.app.copy(comments_markdown(threads), plural(len(threads), "comment"))
    else:
        session.app.say("There is no open comment to copy.")
