from django.contrib import admin
from django.http import JsonResponse
from django.urls import path

from apps.office.data import dump

urlpatterns = [path("data", lambda _: JsonResponse(dump())), path("", admin.site.urls)]
