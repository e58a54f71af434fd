"""Serves the admin, with an SQLite file in the working folder for each copy."""

import shutil
import sys
from pathlib import Path
from typing import Any
from wsgiref.util import shift_path_info

from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.db import connection

SEED = "seed.sqlite"
PARTS = ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
CONTEXT = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
settings.configure(
    SECRET_KEY="only-for-a-benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF="apps.office.urls",
    STATIC_URL="/static/",
    INSTALLED_APPS=[*(f"django.contrib.{part}" for part in PARTS), "apps.office"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.common.CommonMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": CONTEXT},
        }
    ],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": SEED,
            "OPTIONS": {"init_command": "PRAGMA synchronous=OFF"},
        }
    },
    # A real hasher would add the same half second to both sides, and pull every ratio towards 1.
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
)
django = StaticFilesHandler(get_wsgi_application())


def application(environ: dict[str, Any], start_response: Any) -> Any:
    if not environ["PATH_INFO"].startswith(("/static/", "/favicon")):
        file = Path(f"copy-{shift_path_info(environ)}.sqlite")
        if not file.exists():
            shutil.copy(SEED, file)
        # Each thread has a connection of its own.
        connection.close()
        connection.settings_dict = {**connection.settings_dict, "NAME": file}
    return django(environ, start_response)


class Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True


class Server(ThreadedWSGIServer):
    request_queue_size = 128


def main() -> None:
    # Models cannot be imported until Django is set up.
    from apps.office.data import fill

    call_command("migrate", run_syncdb=True, verbosity=0)
    fill()
    server = Server(("127.0.0.1", int(sys.argv[1])), Handler)
    server.set_app(application)
    server.serve_forever()


main()
